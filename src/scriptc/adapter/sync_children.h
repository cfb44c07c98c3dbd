/* Children that the program waits for. A part of scr_child.c, whose state it uses. */
