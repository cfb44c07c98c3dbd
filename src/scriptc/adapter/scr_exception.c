/* scriptc's exception cell, under a name by which compiled code can test it with no call. */
#include <scr_exception.c>

extern ScrExcCell *adapter_exception_cell __attribute__((alias("scr_cur")));
extern ScrExcCell adapter_main_exception_cell __attribute__((alias("scr_main_exc")));
