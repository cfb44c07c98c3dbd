//! A running tree of processes: what the kernel and Node say of it, and the cause that follows.
