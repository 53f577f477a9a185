//! The counts on each card of a crowd: how many are left after it, and how many without it.

use super::{Question, Scope};
use crate::bits::{BUCKET_WORDS, Bucket, Words, kernel, words};
use crate::engine::crowd::{Marker, neutral};
use crate::engine::groups::add_each;
use crate::model::{Error, Join, Logic, Result, Rule, limits};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Steps(pub Rule);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StepsAnswer {
    pub everyone: u64,
    /// Each group and condition that is switched on, in reading order, the whole crowd first.
    /// One that has an error has no step, and the others are counted as if it were off.
    pub steps: Vec<Step>,
    /// The conditions that cannot be worked out, by path.
    pub errors: Vec<(Vec<usize>, Error)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// The place in each group on the way down. `Not` and `Off` take no step.
    pub path: Vec<usize>,
    /// The crowd's size with everything after this switched off.
    pub left: u64,
    /// The crowd's size with only this switched off.
    pub without: u64,
}

impl StepsAnswer {
    pub fn at(&self, path: &[usize]) -> Option<&Step> {
        self.steps.iter().find(|step| step.path == path)
    }
}

struct Node {
    /// Its place among the steps.
    index: usize,
    negated: bool,
    body: Body,
}

enum Body {
    Leaf(Marker),
    Group(Join, Vec<Node>),
}

impl Question for Steps {
    type Answer = StepsAnswer;

    fn answer(&self, scope: &Scope) -> Result<StepsAnswer> {
        limits::check("the number of rules", self.0.conditions().len(), limits::MAX_RULES)?;
        if scope.is_on_server {
            return scope.on_server(self);
        }
        let everyone = scope.everyone()?;
        let mut answer = StepsAnswer { everyone: everyone.len(), ..StepsAnswer::default() };
        let root = plan(scope, &self.0, &mut Vec::new(), &mut answer)?;
        let Some(root) = root else { return Ok(answer) };
        let len = answer.steps.len();
        let start = || Pass { values: vec![[0; BUCKET_WORDS]; len], counts: vec![0; len * 2] };
        let visit = |pass: &mut Pass, bucket: Bucket| {
            let everyone = &everyone.buckets()[bucket];
            let whole = Effect { if_true: *everyone, if_false: [0; BUCKET_WORDS] };
            pass.evaluate(&root, bucket);
            pass.count(&root, &whole, &whole, words::count(everyone));
        };
        let pass = scope.fold_buckets(start, visit, |all, more| add_each(&mut all.counts, &more.counts))?;
        for (step, [left, without]) in answer.steps.iter_mut().zip(pass.counts.as_chunks().0) {
            (step.left, step.without) = (*left, *without);
        }
        Ok(answer)
    }
}

/// `None` for what is switched off or has an error.
fn plan(scope: &Scope, rule: &Rule, path: &mut Vec<usize>, answer: &mut StepsAnswer) -> Result<Option<Node>> {
    let index = answer.steps.len();
    let mut begin = || answer.steps.push(Step { path: path.clone(), left: 0, without: 0 });
    let body = match rule {
        Logic::Not(inner) => {
            return Ok(plan(scope, inner, path, answer)?.map(|node| Node { negated: !node.negated, ..node }));
        }
        Logic::Group(join, parts) if !rule.is_off() => {
            begin();
            let mut nodes = Vec::new();
            for (place, part) in parts.iter().enumerate() {
                path.push(place);
                nodes.extend(plan(scope, part, path, answer)?);
                path.pop();
            }
            if nodes.is_empty() && !parts.is_empty() {
                answer.steps.truncate(index);
                return Ok(None);
            }
            Body::Group(*join, nodes)
        }
        Logic::Leaf(condition) => {
            begin();
            match scope.planner().condition(condition).and_then(|check| scope.marker(&check)) {
                Ok(marker) => Body::Leaf(marker),
                Err(error) if error.needs_mending() => {
                    answer.steps.truncate(index);
                    answer.errors.push((path.clone(), error));
                    return Ok(None);
                }
                Err(error) => return Err(error),
            }
        }
        Logic::Off(_) | Logic::Group(..) => return Ok(None),
    };
    Ok(Some(Node { index, negated: false, body }))
}

/// Who is in the whole crowd, for each value that one part of it can have. Handing this down the
/// tree gives all counts in time that grows with the number of rules, not with its square.
struct Effect {
    if_true: Words,
    if_false: Words,
}

struct Pass {
    /// Each node's users in the bucket at hand.
    values: Vec<Words>,
    /// `left` and `without` for each node.
    counts: Vec<u64>,
}

impl Pass {
    fn evaluate(&mut self, node: &Node, bucket: Bucket) {
        match &node.body {
            Body::Leaf(marker) => marker.write(bucket, &mut self.values[node.index]),
            Body::Group(join, parts) => {
                self.values[node.index].fill(neutral(*join));
                for part in parts {
                    self.evaluate(part, bucket);
                    let (before, from_part) = self.values.split_at_mut(part.index);
                    words::combine(&mut before[node.index], *join, &from_part[0]);
                }
            }
        }
        if node.negated {
            self.values[node.index].iter_mut().for_each(|word| *word = !*word);
        }
    }

    /// `so_far` is the node's effect with later nodes off, and `in_full` with all on.
    fn count(&mut self, node: &Node, so_far: &Effect, in_full: &Effect, without: u64) {
        self.counts[node.index * 2] += crowd_size(so_far, &self.values[node.index], 0);
        self.counts[node.index * 2 + 1] += without;
        let Body::Group(join, parts) = &node.body else { return };
        let flip = if node.negated { u64::MAX } else { 0 };
        // For each part, the join of those after it.
        let mut after = vec![[neutral(*join); BUCKET_WORDS]; parts.len()];
        for place in (1..parts.len()).rev() {
            after[place - 1] = after[place];
            words::combine(&mut after[place - 1], *join, &self.values[parts[place].index]);
        }
        let mut before = Box::new([neutral(*join); BUCKET_WORDS]);
        for (part, others) in parts.iter().zip(&mut after) {
            words::combine(others, *join, &*before);
            let without = if parts.len() == 1 { without } else { crowd_size(in_full, others, flip) };
            if let Body::Leaf(_) = part.body {
                words::combine(&mut *before, *join, &self.values[part.index]);
                self.counts[part.index * 2] += crowd_size(so_far, &before, flip);
                self.counts[part.index * 2 + 1] += without;
            } else {
                self.count(
                    part,
                    &so_far.through(*join, &before, flip),
                    &in_full.through(*join, others, flip),
                    without,
                );
                words::combine(&mut *before, *join, &self.values[part.index]);
            }
        }
    }
}

impl Effect {
    /// The effect of a part that is joined to `others` in a group with this effect.
    fn through(&self, join: Join, others: &Words, flip: u64) -> Box<Self> {
        let mut effect = Box::new(Self { if_true: [u64::MAX; BUCKET_WORDS], if_false: [0; BUCKET_WORDS] });
        for group in [&mut effect.if_true, &mut effect.if_false] {
            words::combine(group, join, others);
            (0..BUCKET_WORDS).for_each(|at| group[at] = self.word(at, group[at] ^ flip));
        }
        effect
    }

    #[inline(always)]
    fn word(&self, at: usize, value: u64) -> u64 {
        value & self.if_true[at] | !value & self.if_false[at]
    }
}

kernel! {
    fn crowd_size(effect: &Effect, value: &Words, flip: u64) -> u64 {
        (0..BUCKET_WORDS).map(|at| u64::from(effect.word(at, value[at] ^ flip).count_ones())).sum()
    }
}
