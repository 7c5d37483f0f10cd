use crate::analysis::lint::{Need, Rule, RuleContext};
use crate::analysis::pods::PodClass;
use crate::analysis::simulate::Forecast;
use crate::model::machines::Machine;
use crate::model::node_group::NodeGroup;
use crate::model::resources;
use crate::model::resources::{CPU, GPU, MEMORY, UNIT};
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::prose;
use crate::text::prose::quote;

pub static RULE: Rule = Rule {
    name: "small-fallback",
    severity: Severity::Note,
    summary: "a fallback with far less room, or far smaller machines, than Spot",
    about: "The fallback has under a quarter of the Spot groups' room, which is `maxSize` less `minSize`, times CPUs \
        where those are known. Or its largest machine has at most half their CPUs, memory or GPUs.",
    needs: Some(Need::Markets),
    check,
};

fn check(case: &RuleContext) -> Vec<Diagnostic> {
    let is_pool = |forecast: &&Forecast| {
        matches!(
            forecast.kind.demand,
            PodClass::Ordinary | PodClass::Taints(_) | PodClass::Pool(..)
        )
    };
    if case.wants_advice() {
        case.forecasts()
            .iter()
            .filter(is_pool)
            .flat_map(|forecast| of(case, forecast))
            .collect()
    } else {
        Vec::new()
    }
}

fn of(case: &RuleContext, Forecast { kind, .. }: &Forecast) -> Vec<Diagnostic> {
    let ranking = &case.ranking;
    let growing = || {
        kind.groups
            .iter()
            .filter(|&&index| ranking.groups[index].can_grow())
    };
    let Some(&top) = growing().find(|&&index| ranking.groups[index].is_spot()) else {
        return Vec::new();
    };
    let from_top = growing()
        .filter(|&&index| ranking.rank(index) <= ranking.rank(top))
        .map(|&index| &ranking.groups[index]);
    let (spot, fallback): (Vec<&NodeGroup>, Vec<&NodeGroup>) =
        from_top.partition(|group| group.is_spot());
    let Some(first) = fallback.first() else {
        return Vec::new();
    };
    let names = prose::list(fallback.iter().map(|group| quote(group.id)), 3);
    let whose = if kind.demand == PodClass::Ordinary {
        String::new()
    } else {
        format!("for {}: ", kind.demand.describe())
    };
    let note = |what: &str, text: String| {
        let note = Diagnostic::note(format!("{whose}the fallback, {names}, {text}"));
        note.at(first.place.cloned())
            .about(format!("{} {what}", kind.demand.name()))
    };

    let in_cpus = room(&fallback, true)
        .zip(room(&spot, true))
        .map(|both| (both, "CPU"));
    let rooms = in_cpus.or_else(|| Some((room(&fallback, false).zip(room(&spot, false))?, "node")));
    let of_room =
        rooms
            .filter(|((ours, theirs), _)| ours * 4 < *theirs)
            .map(|((ours, theirs), unit)| {
                note(
                    "room",
                    format!(
                        "can add {}, and Spot {theirs}",
                        prose::count(ours as usize, unit)
                    ),
                )
                .help("raise its `maxSize`")
            });
    let of_size = [MEMORY, CPU, GPU].into_iter().find_map(|resource| {
        let (ours, theirs) = largest(&fallback, resource)
            .zip(largest(&spot, resource))
            .filter(|(ours, theirs)| *theirs > 0 && ours * 2 <= *theirs)?;
        let [ours, theirs] = [ours, theirs].map(|amount| resources::format(resource, amount));
        Some(
            note(
                "machines",
                format!("has machines with at most {ours} of {resource}, and Spot with {theirs}"),
            )
            .help("large pods will not fit it; give it larger machines"),
        )
    });
    of_room.into_iter().chain(of_size).collect()
}

/// `None` where a group takes any type that is large enough, or one that we do not know.
fn machines(group: &NodeGroup) -> Option<Vec<Machine>> {
    group
        .nodes
        .filter(|nodes| nodes.least.is_none())?
        .machines()
        .into_iter()
        .collect()
}

fn room(groups: &[&NodeGroup], in_cpus: bool) -> Option<u64> {
    let room = |group: &&NodeGroup| {
        let nodes = u64::from(group.size.max?.abs_diff(group.size.min.unwrap_or(0)));
        Some(
            nodes
                * if in_cpus {
                    machines(group)?[0].cpu / UNIT
                } else {
                    1
                },
        )
    };
    groups.iter().map(room).sum()
}

fn largest(groups: &[&NodeGroup], resource: &str) -> Option<u64> {
    let all: Vec<Vec<Machine>> = groups
        .iter()
        .map(|group| machines(group))
        .collect::<Option<_>>()?;
    all.into_iter()
        .flatten()
        .filter_map(|machine| machine.amount(resource))
        .max()
}
