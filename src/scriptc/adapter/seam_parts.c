/* What a compiled closure holds, for the core's search for cycles through both sides. */
#include "seam.h"

/* A box is a variable that closures share. */
static scriptc_core_part contents(const ScrBox *box) {
  void *address = (void *)(uintptr_t)box->slot;
  if (box->kind == SCR_BOX_FUNC) return (scriptc_core_part){address, PART_CLOSURE};
  bool is_value = box->kind == SCR_BOX_OBJ && box->obj_retain == scr_jsval_retain_v;
  return (scriptc_core_part){is_value ? address : NULL, PART_VALUE};
}

bool seam_open_part(scriptc_core_part part, size_t index, scriptc_core_part *held) {
  const ScrClosure *closure = part.address;
  if (index >= (part.kind == PART_CLOSURE ? closure->ncaps : 1)) return false;
  if (part.kind == PART_CLOSURE) *held = (scriptc_core_part){closure->caps[index], PART_BOX};
  else if (part.kind == PART_BOX) *held = contents(part.address);
  else *held = (scriptc_core_part){((const ScrDyn *)part.address)->v.fn.clo, PART_CLOSURE};
  return true;
}
