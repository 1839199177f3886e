// options: -Werror
#warning now an error
