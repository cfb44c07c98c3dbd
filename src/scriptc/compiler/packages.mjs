// All that a program with packages needs. A replaced method tries the later modules first.
import './flat_records.mjs';
import './left_to_node.mjs';
import './resolve_at_run_time.mjs';
import './wider_boundary.mjs';
import './operators.mjs';
import './moved_records.mjs';
import './cures.mjs';
