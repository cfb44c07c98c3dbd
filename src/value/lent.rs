//! The native closures that JavaScript can call, each for as long as it can reach their function.
//!
//! Finalizers run only when the loop turns, so a long synchronous stretch would pile closures up.
//! Instead we hold each function weakly, and look for collected ones as their number grows.

use std::cell::RefCell;
use std::collections::HashMap;
use std::mem::ManuallyDrop;
use std::rc::Rc;

use super::handle::Value;
use super::napi::{Env, Local, Reference};
use crate::Thrown;

pub(crate) type Closure = Rc<dyn Fn(&[Value]) -> Result<Value, Thrown>>;

const FIRST_SWEEP: usize = 256;

struct Entry {
    closure: Closure,
    identity: Option<usize>,
    function: Option<Reference>,
    /// A statement that names it is still on the tape.
    awaited: bool,
}

#[derive(Default)]
struct Lent {
    entries: Vec<Option<Entry>>,
    free: Vec<usize>,
    by_identity: HashMap<usize, usize>,
    survivors: usize,
}

thread_local! {
    // No destructor, as exit listeners run after the thread's destructors.
    static LENT: ManuallyDrop<RefCell<Lent>> = ManuallyDrop::default();
}

/// `edit` must not call or drop a closure.
#[inline]
fn with_lent<T>(edit: impl FnOnce(&mut Lent) -> T) -> T {
    LENT.with(|lent| edit(&mut lent.borrow_mut()))
}

/// Returns the closure's id. Closures of one `identity` share the first one's.
pub(super) fn lend(closure: &Closure, identity: Option<usize>) -> usize {
    with_lent(|lent| {
        let known = identity.and_then(|identity| lent.by_identity.get(&identity).copied());
        if let Some((id, entry)) = known.and_then(|id| Some((id, lent.entries[id].as_mut()?))) {
            entry.awaited = true;
            return id;
        }
        let id = lent.free.pop().unwrap_or_else(|| {
            lent.entries.push(None);
            lent.entries.len() - 1
        });
        lent.entries[id] =
            Some(Entry { closure: Rc::clone(closure), identity, function: None, awaited: true });
        lent.by_identity.extend(identity.map(|identity| (identity, id)));
        id
    })
}

#[inline]
pub(super) fn closure(id: usize) -> Option<Closure> {
    with_lent(|lent| Some(Rc::clone(&lent.entries.get(id)?.as_ref()?.closure)))
}

/// Makes `candidate` the function for `id`, unless an earlier one is alive. Returns the one to use.
pub(super) fn adopt(env: &Env, id: usize, candidate: Local) -> Local {
    with_lent(|lent| {
        let Some(Some(entry)) = lent.entries.get_mut(id) else { return candidate };
        entry.awaited = false;
        if let Some(earlier) = entry.function {
            match env.referent(earlier) {
                collected if collected.is_null() => env.delete_reference(earlier),
                alive => return alive,
            }
        }
        entry.function = Some(env.weak_reference(candidate));
        candidate
    })
}

pub(super) fn count() -> usize {
    with_lent(|lent| lent.entries.len() - lent.free.len())
}

pub(super) fn sweep_is_due() -> bool {
    count() > FIRST_SWEEP + with_lent(|lent| lent.survivors + lent.entries.len() / 4)
}

/// Takes out the closures whose functions have been collected.
#[must_use = "dropping them runs the program's code, so it must not be done inside Node-API's scopes"]
pub(super) fn sweep(env: &Env) -> Vec<Closure> {
    with_lent(|lent| {
        let is_collected = |entry: &mut Entry| {
            !entry.awaited && entry.function.is_some_and(|function| env.referent(function).is_null())
        };
        let mut closures = Vec::new();
        for (id, place) in lent.entries.iter_mut().enumerate() {
            let Some(entry) = place.take_if(is_collected) else { continue };
            entry.function.into_iter().for_each(|function| env.delete_reference(function));
            entry.identity.and_then(|identity| lent.by_identity.remove(&identity));
            lent.free.push(id);
            closures.push(entry.closure);
        }
        lent.survivors = lent.entries.len() - lent.free.len();
        closures
    })
}
