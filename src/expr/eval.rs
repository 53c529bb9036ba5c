//! Runs a compiled expression. No operation can fail: integers wrap, and dividing by 0 gives 0.

use crate::value::Raw;
use crate::{EntityId, math};
use glam::Vec3;

/// Supplies the values behind an expression's names.
pub(crate) trait Scope {
    fn input(&self, id: u32) -> Raw;

    fn member(&self, _entity: EntityId, _id: u32) -> Raw {
        Raw::default()
    }

    fn count(&self, _id: u32, _radius: f32) -> Raw {
        Raw::default()
    }

    /// The nearest others within a radius that `accept` takes, up to `most` of them: how many, and the last.
    fn nearest(&self, _radius: f32, _most: usize, _accept: &dyn Fn(EntityId) -> bool) -> (usize, EntityId) {
        (0, EntityId::NONE)
    }

    /// The agent that a filter is being tried on.
    fn candidate(&self) -> EntityId {
        EntityId::NONE
    }

    /// Random bits that differ for each site.
    fn random(&self, _site: u32) -> u64 {
        0
    }
}

/// A scope in which `it` is some agent.
struct Trial<'a> {
    outer: &'a dyn Scope,
    candidate: EntityId,
}

impl Scope for Trial<'_> {
    fn input(&self, id: u32) -> Raw {
        self.outer.input(id)
    }

    fn member(&self, entity: EntityId, id: u32) -> Raw {
        self.outer.member(entity, id)
    }

    fn count(&self, id: u32, radius: f32) -> Raw {
        self.outer.count(id, radius)
    }

    fn candidate(&self) -> EntityId {
        self.candidate
    }

    fn random(&self, site: u32) -> u64 {
        math::mix(self.outer.random(site), self.candidate.to_bits())
    }
}

/// A look for those around who pass a filter.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Search {
    pub radius: Node,
    pub filter: Node,
    /// Which of them it gives, counted from 1. With `None`, it gives their number.
    pub rank: Option<Node>,
}

impl Search {
    /// It finds no more than so many.
    const MOST: i32 = 100;

    #[inline(never)]
    fn eval(&self, outer: &dyn Scope) -> Raw {
        let scope = &Trial { outer, candidate: EntityId::NONE };
        let most = self.rank.as_ref().map_or(Self::MOST, |rank| rank.eval(scope).int());
        let accept = |candidate: EntityId| self.filter.holds(&Trial { outer, candidate });
        let (count, last) = outer.nearest(self.radius.eval(scope).float(), most.clamp(1, Self::MOST) as usize, &accept);
        match self.rank {
            None => (count as i32).into(),
            Some(_) if count as i32 == most => last.into(),
            Some(_) => EntityId::NONE.into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
#[repr(u8)]
pub(super) enum Node {
    Constant(Raw),
    Input(u32),
    /// A float input against a constant: the commonest condition, so it runs without a call.
    Threshold(u32, Order, f32),
    /// An input `and` something else, which is mostly settled without a call.
    Guarded(u32, Box<Node>),
    Member(Box<Node>, u32),
    Count(u32, Box<Node>),
    Search(Box<Search>),
    Candidate,
    Random(u32),
    Call(Op, Box<[Node]>),
}

/// A comparison, as the set of outcomes that satisfy it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Order(pub u8);

impl Order {
    pub const LESS: u8 = 1;
    pub const EQUAL: u8 = 2;
    pub const GREATER: u8 = 4;

    #[inline(always)]
    fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        self.0 & (u8::from(a < b) | u8::from(a == b) << 1 | u8::from(a > b) << 2) != 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Op {
    And,
    Or,
    Not,
    If,
    Same,
    Differ,
    CompareInt(Order),
    CompareFloat(Order),
    SameVector,
    AddInt,
    SubInt,
    MulInt,
    RemInt,
    NegInt,
    MinInt,
    MaxInt,
    AbsInt,
    ToFloat,
    Floor,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Neg,
    Min,
    Max,
    Abs,
    Sqrt,
    Sin,
    Cos,
    Clamp,
    Lerp,
    Vector,
    Axis(usize),
    AddVector,
    SubVector,
    NegVector,
    Scale,
    ScaleLeft,
    Shrink,
    Length,
    Distance,
    Dot,
    Normalize,
}

impl Node {
    pub fn false_while(&self) -> Option<(u32, Option<(f32, f32)>)> {
        match *self {
            Self::Input(id) | Self::Guarded(id, _) => Some((id, None)),
            Self::Threshold(id, Order(order), bound) => {
                let inclusive = order & Order::EQUAL != 0;
                match order & !Order::EQUAL {
                    Order::LESS => Some((id, Some((if inclusive { bound.next_up() } else { bound }, f32::MAX)))),
                    Order::GREATER => Some((id, Some((f32::MIN, if inclusive { bound.next_down() } else { bound })))),
                    _ => None,
                }
            }
            Self::Call(Op::And, ref both) => both.iter().find_map(Self::false_while),
            _ => None,
        }
    }

    pub fn reads(&self, input: u32) -> bool {
        match self {
            Self::Constant(_) | Self::Candidate | Self::Random(_) => false,
            Self::Search(own) => [&own.radius, &own.filter].into_iter().chain(&own.rank).any(|part| part.reads(input)),
            Self::Input(id) | Self::Threshold(id, ..) => *id == input,
            Self::Guarded(id, rest) => *id == input || rest.reads(input),
            Self::Member(inner, _) | Self::Count(_, inner) => inner.reads(input),
            Self::Call(_, args) => args.iter().any(|arg| arg.reads(input)),
        }
    }

    pub fn reads_only(
        &self,
        accept: impl Fn(u32) -> bool + Copy,
        accept_member: impl Fn(u32, u32) -> bool + Copy,
    ) -> bool {
        match self {
            Self::Constant(_) => true,
            Self::Input(id) | Self::Threshold(id, ..) => accept(*id),
            Self::Guarded(id, rest) => accept(*id) && rest.reads_only(accept, accept_member),
            Self::Member(of, member) => matches!(**of, Self::Input(id) if accept_member(id, *member)),
            Self::Count(..) | Self::Search(_) | Self::Candidate | Self::Random(_) => false,
            Self::Call(_, args) => args.iter().all(|arg| arg.reads_only(accept, accept_member)),
        }
    }

    #[inline(always)]
    pub fn eval(&self, scope: &impl Scope) -> Raw {
        match self {
            Self::Constant(value) => *value,
            Self::Input(id) => scope.input(*id),
            _ => self.eval_branch(scope),
        }
    }

    #[inline(always)]
    pub fn holds(&self, scope: &impl Scope) -> bool {
        match self {
            Self::Input(id) => scope.input(*id).bool(),
            Self::Threshold(id, order, bound) => order.holds(scope.input(*id).float(), *bound),
            Self::Guarded(id, rest) => scope.input(*id).bool() && rest.eval(scope).bool(),
            _ => self.eval_branch(scope).bool(),
        }
    }

    fn eval_branch(&self, scope: &impl Scope) -> Raw {
        match self {
            Self::Constant(value) => *value,
            Self::Input(_) | Self::Threshold(..) | Self::Guarded(..) => self.holds(scope).into(),
            Self::Member(entity, id) => scope.member(entity.eval(scope).entity(), *id),
            Self::Count(id, radius) => scope.count(*id, radius.eval(scope).float()),
            Self::Search(search) => search.eval(scope),
            Self::Candidate => scope.candidate().into(),
            Self::Random(site) => math::fraction(scope.random(*site)).into(),
            Self::Call(Op::And, args) => (args[0].holds(scope) && args[1].holds(scope)).into(),
            Self::Call(Op::Or, args) => (args[0].holds(scope) || args[1].holds(scope)).into(),
            Self::Call(Op::Not, args) => (!args[0].holds(scope)).into(),
            Self::Call(Op::If, args) => args[if args[0].holds(scope) { 1 } else { 2 }].eval(scope),
            Self::Call(op, args) => {
                let mut values = [Raw::default(); 3];
                values.iter_mut().zip(args).for_each(|(value, arg)| *value = arg.eval(scope));
                op.apply(values)
            }
        }
    }
}

impl Op {
    #[inline]
    pub fn apply(self, [a, b, c]: [Raw; 3]) -> Raw {
        let (x, y, z) = (a.float(), b.float(), c.float());
        let inverse = |v: f32| if v == 0.0 { 0.0 } else { 1.0 / v };
        match self {
            Self::And => (a.bool() && b.bool()).into(),
            Self::Or => (a.bool() || b.bool()).into(),
            Self::Not => (!a.bool()).into(),
            Self::If => {
                if a.bool() {
                    b
                } else {
                    c
                }
            }
            Self::Same => (a == b).into(),
            Self::Differ => (a != b).into(),
            Self::CompareInt(order) => order.holds(a.int(), b.int()).into(),
            Self::CompareFloat(order) => order.holds(x, y).into(),
            Self::SameVector => (a.vector() == b.vector()).into(),
            Self::AddInt => a.int().wrapping_add(b.int()).into(),
            Self::SubInt => a.int().wrapping_sub(b.int()).into(),
            Self::MulInt => a.int().wrapping_mul(b.int()).into(),
            Self::RemInt => a.int().checked_rem_euclid(b.int()).unwrap_or(0).into(),
            Self::NegInt => a.int().wrapping_neg().into(),
            Self::MinInt => a.int().min(b.int()).into(),
            Self::MaxInt => a.int().max(b.int()).into(),
            Self::AbsInt => a.int().wrapping_abs().into(),
            Self::ToFloat => (a.int() as f32).into(),
            Self::Floor => math::floor(x).into(),
            Self::Add => (x + y).into(),
            Self::Sub => (x - y).into(),
            Self::Mul => (x * y).into(),
            Self::Div => if y == 0.0 { 0.0 } else { x / y }.into(),
            Self::Rem => if y == 0.0 { 0.0 } else { x - y * libm::floorf(x / y) }.into(),
            Self::Neg => (-x).into(),
            Self::Min => math::min(x, y).into(),
            Self::Max => math::max(x, y).into(),
            Self::Abs => x.abs().into(),
            Self::Sqrt => math::max(x, 0.0).sqrt().into(),
            Self::Sin => libm::sinf(x).into(),
            Self::Cos => libm::cosf(x).into(),
            Self::Clamp => math::min(math::max(x, y), z).into(),
            Self::Lerp => (x + (y - x) * z).into(),
            Self::Vector => Vec3::new(x, y, z).into(),
            Self::Axis(axis) => a.vector()[axis].into(),
            Self::AddVector => (a.vector() + b.vector()).into(),
            Self::SubVector => (a.vector() - b.vector()).into(),
            Self::NegVector => (-a.vector()).into(),
            Self::Scale => (a.vector() * y).into(),
            Self::ScaleLeft => (b.vector() * x).into(),
            Self::Shrink => (a.vector() * inverse(y)).into(),
            Self::Length => a.vector().length().into(),
            Self::Distance => a.vector().distance(b.vector()).into(),
            Self::Dot => a.vector().dot(b.vector()).into(),
            Self::Normalize => (a.vector() * inverse(a.vector().length())).into(),
        }
    }
}
