// All that a program with packages needs. A replaced method tries the later modules first.
import './flat_records.mjs';
import './left_to_node.mjs';
import './resolve_at_run_time.mjs';
import './kept_types.mjs';
import './wider_boundary.mjs';
import './thrown_values.mjs';
import './early_names.mjs';
import './operators.mjs';
import './moved_records.mjs';
import './moved_classes.mjs';
import './moved_parameters.mjs';
import './moved_expressions.mjs';
import './missing_keys.mjs';
import './obstacles.mjs';
import './async_returns.mjs';
