// options: -w -Werror
#warning inhibited
