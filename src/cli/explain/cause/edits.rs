//! Causes in how a list was edited.

use super::rule::{Cause, Side, at, cause};
use crate::cli::explain::parting::Both;
use crate::observe::trace::record::Kind;

pub fn unlike_edit(Both { subject, node }: Both<Side>) -> Option<Cause> {
    let name = subject.name;
    match (subject.event(), node.event()) {
        (Some(Kind::Remove { id: wrong, .. }), Some(Kind::Remove { event, id, reason, site })) => {
            let (right, other) = (node.name_of(event, *id), subject.name_of(event, *wrong));
            let same = node.timeline.function(event, *id) == node.timeline.function(event, *wrong);
            let twin = if same { " of the same function" } else { "" };
            if reason == "expired" {
                cause(
                    "wrong-registration-expired",
                    format!(
                        "At this {event}, {right} should have expired, but {name} kept it and removed {other}{twin}."
                    ),
                )
            } else {
                cause(
                    "wrong-registration-removed",
                    format!(
                        "Removing a {event} listener{} takes out the rightmost match, {right}, but {name} took out {other}{twin}.",
                        at(site)
                    ),
                )
            }
        }
        (Some(Kind::Add(ours)), Some(Kind::Add(theirs))) => cause(
            "registration-misplaced",
            format!(
                "Node put {} at place {} of the {} list, but {name} made it {} registration at place {}.",
                node.name_of(&theirs.event, theirs.id),
                theirs.position + 1,
                theirs.event,
                if ours.once { "a once" } else { "an on" },
                ours.position + 1
            ),
        ),
        (_, Some(Kind::Remove { event, id, reason, site })) => {
            let how = if reason == "expired" {
                "expired here".to_owned()
            } else {
                format!("was removed{}", at(site))
            };
            cause(
                "registration-left-behind",
                format!(
                    "On Node {} of {event} {how}, but {name} left it in the list.",
                    node.name_of(event, *id)
                ),
            )
        }
        (Some(Kind::Remove { event, id, .. }), _) => cause(
            "registration-lost",
            format!("Node keeps {} of {event}, but {name} removed it.", subject.name_of(event, *id)),
        ),
        (_, Some(Kind::Add(added))) => cause(
            "registration-not-stored",
            format!(
                "Node added {} to the {} list, but {name} did not.",
                node.name_of(&added.event, added.id),
                added.event
            ),
        ),
        (Some(Kind::Add(added)), _) => cause(
            "registration-added",
            format!(
                "Node did not add {} to the {} list, but {name} did.",
                subject.name_of(&added.event, added.id),
                added.event
            ),
        ),
        _ => None,
    }
}
