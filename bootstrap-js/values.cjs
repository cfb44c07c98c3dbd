'use strict';
// The functions that the value layer reaches through Node-API.

const { describe, revive } = require('./errors.cjs');

module.exports = { describe, revive };
