/* `+=` on a string that a field or a shared variable holds, in time that does not grow with the string. */
#include "adapter.h"

/* `held` is what the place holds just before the result is stored there. If that is `text`, and the only other
 * references are these two arguments, no one can see it grow in place. */
ScrStr *adapter_append(ScrStr *text, ScrStr *more, const ScrStr *held) {
  if (text != held || text->rc != 3) return scr_str_concat(text, more);
  text->rc = 1;
  ScrStr *longer = scr_str_concat(text, more);
  text->rc += 2;
  return longer;
}
