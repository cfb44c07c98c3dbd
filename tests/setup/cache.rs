//! Who may write to the cache.

use std::fs;
use std::os::unix::fs::{MetadataExt, chown, symlink};
use std::process::Command;

use crate::support::{Run, corpus, wrapped};
use crate::{User, answered, chmod, refused};

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// Root may write anywhere until it gives up that capability.
fn bound_by_permissions(command: Command) -> Command {
    let setpriv = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"];
    if is_root() { wrapped(&setpriv, &command) } else { command }
}

#[test]
fn it_is_private_whatever_the_umask() {
    let user = User::new();
    answered(wrapped(&["sh", "-c", r#"umask 0; exec "$@""#, "sh"], &user.answer()).run());
    for folder in [user.cache(), user.cache().join(&user.entries()[0])] {
        assert_eq!(folder.metadata().unwrap().mode() & 0o777, 0o700);
    }
}

#[test]
fn it_is_under_home_by_default() {
    let user = User::new();
    answered(user.answer().env_remove("XDG_CACHE_HOME").env("HOME", user.home.path()).run());
    assert!(user.home.join(".cache/procstate").is_dir());
}

#[test]
fn one_that_others_can_write_to_is_refused() {
    let user = User::new();
    answered(user.answer().run());
    let entry = user.cache().join(&user.entries()[0]);
    for (folder, mode) in
        [(user.cache(), 0o770), (user.cache(), 0o1707), (entry, 0o777), (user.home.join(""), 0o777)]
    {
        chmod(&folder, mode);
        refused(user.answer().run(), "other users can write to", "XDG_CACHE_HOME");
        user.procstate(&["doctor"]).run().exits(2).stdout_has("other users can write to");
        chmod(&folder, 0o700);
    }
    answered(user.answer().run());
}

#[test]
fn one_that_another_user_owns_is_refused() {
    let user = User::new();
    if is_root() {
        fs::create_dir(user.cache()).unwrap();
        chown(user.cache(), Some(1), None).unwrap();
    } else {
        symlink("/usr", user.cache()).unwrap();
    }
    refused(user.answer().run(), "another user owns", "XDG_CACHE_HOME");
}

#[test]
fn a_read_only_one_fails_when_empty_and_works_when_warm() {
    let user = User::new();
    fs::create_dir(user.cache()).unwrap();
    chmod(&user.cache(), 0o500);
    refused(bound_by_permissions(user.answer()).run(), "Permission denied", "must be writable");
    bound_by_permissions(user.procstate(&["doctor"])).run().exits(2).stdout_has("must be writable");

    chmod(&user.cache(), 0o700);
    answered(user.answer().run());
    for item in fs::read_dir(user.cache()).unwrap() {
        chmod(&item.unwrap().path(), 0o500);
    }
    chmod(&user.cache(), 0o500);
    assert_eq!(answered(bound_by_permissions(user.answer()).run()).stderr, "");
    Command::new("chmod").args(["-R", "u+w"]).arg(user.cache()).run().exits(0);
}

#[test]
fn an_island_keeps_compiled_modules_in_it_if_it_can() {
    let user = User::new();
    let kept = user.cache().join("compiled-modules");
    let scenario = corpus("scenarios/exit-code-is-shared.scenario.json");
    let island = || user.procstate(&["check", scenario.to_str().unwrap()]);
    let count =
        || walkdir::WalkDir::new(&kept).into_iter().flatten().filter(|item| item.path().is_file()).count();

    answered(user.answer().run());
    assert!(!kept.exists(), "a whole program decides for itself");
    island().env("NODE_DISABLE_COMPILE_CACHE", "1").run().exits(0);
    chmod(&kept, 0o500);
    bound_by_permissions(island()).run().exits(0);
    assert_eq!(count(), 0);
    chmod(&kept, 0o700);
    island().run().exits(0);
    assert_ne!(count(), 0);

    fs::remove_dir_all(&kept).unwrap();
    chmod(&user.cache(), 0o500);
    bound_by_permissions(island()).run().exits(0);
    chmod(&user.cache(), 0o700);
}
