/* scriptc's arrays, with a `shift` that takes constant time.
 *
 * An array has a block of elements and one of their states. `shift` moves the start of each forward, and
 * the word before a start says how far it has moved. */
#include <malloc.h>

#include "adapter.h"

static size_t offset_of(const char *start) {
  size_t offset;
  memcpy(&offset, start - sizeof offset, sizeof offset);
  return offset;
}

static void *start_at(char *block, size_t offset) {
  memcpy(block + offset - sizeof offset, &offset, sizeof offset);
  return block + offset;
}

static void *advanced(void *start, size_t size) {
  size_t offset = offset_of(start);
  return start_at((char *)start - offset, offset + size);
}

static void free_block(void *start) {
  if (start) free((char *)start - offset_of(start));
}

/* The runtime doubles the size, which pays for moving the contents back. */
static void *grow_block(void *start, size_t size) {
  size_t offset = start ? offset_of(start) : 0;
  char *block = start ? (char *)start - offset : NULL;
  if (offset > sizeof offset) memmove(block + sizeof offset, start, malloc_usable_size(block) - offset);
  return start_at(adapter_reallocate(block, sizeof offset + size), sizeof offset);
}

/* Only those two blocks have these types. */
#define free(memory) _Generic(memory, uint64_t *: free_block, uint8_t *: free_block, default: free)(memory)
#define realloc(memory, size) _Generic(memory, uint64_t *: grow_block, uint8_t *: grow_block, default: realloc)(memory, size)

#include <scr_array.c>

/* The runtime keeps the elements past its first million in a sorted list. Says whether none is left there. */
static bool make_dense(ScrArr *array) {
  if (array->sparse_len == 0) return true;
  if (array->len > 2 * (array->cap + array->sparse_len)) return false;
  size_t room = 2 * array->len;
  array->data = realloc(array->data, room * sizeof *array->data);
  array->present = realloc(array->present, room);
  memset(array->present + array->cap, SCR_ARR_HOLE, room - array->cap);
  array->cap = room;
  for (const ScrArrSparseSlot *each = array->sparse; each < array->sparse + array->sparse_len; each++) {
    array->data[each->index] = each->slot;
    array->present[each->index] = each->state;
  }
  array->sparse_len = 0;
  return true;
}

uint8_t __wrap_scr_arr_shift_state(ScrArr *array, uint64_t *element) {
  if (array->len == 0 || !make_dense(array) || array->cap == 0) return scr_arr_shift_state(array, element);
  uint8_t state = array->present[0];
  if (element) *element = state == SCR_ARR_HOLE ? 0 : array->data[0];
  array->data = advanced(array->data, sizeof *array->data);
  array->present = advanced(array->present, sizeof *array->present);
  array->cap--;
  array->len--;
  return state;
}
