/* Puts the core's code that a run without Node, a trace or a panic never enters apart from the rest.
 * The kernel maps 64 KiB around each page that is touched, so mixed in, it would all count as memory. */
SECTIONS {
  .text.seldom : {
    *libprocstate.a:*(
      .text.*gimli* .text.*addr2line* .text.*backtrace* .text.*demangle* .text.*miniz* .text.*panick*
      .text.*serde* .text.*indexmap* .text.*zmij* .text.*flt2dec* .text.*dec2flt* .text.*Debug*
      .text.*procstate4node* .text.*procstate..node* .text.*procstate7scriptc6island* .text.*3elf*
      .text.*4sort* .text.*4path* .text.*3std*2fs* .text.*7unicode* .text.*hashbrown*
      .text.*5trace* .text.*5audit*
    )
    *libgcc_eh.a:*(.text .text.*)
  }
} INSERT AFTER .text;
