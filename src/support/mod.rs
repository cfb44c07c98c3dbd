//! What every layer of the command needs: files, messages, `package.json`, and a copy of Node to ship.

pub mod files;
pub mod package_json;
pub mod runtime_folder;
pub mod status;
pub mod terminal;
