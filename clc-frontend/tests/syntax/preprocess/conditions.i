#line 10 "main.cl"
unsigned_and_wide




defined_from_a_macro


arithmetic


conditional




elifdef



undefined






comment_in_skipped_lines
