//! Picks the operation for an operator or a function from the types of its arguments.

use super::Expr;
use super::eval::{Node, Op, Order};
use crate::Result;
use crate::ValueType::{self, Bool as B, Entity as E, Float as F, Int as I, Vector as V};
use crate::error::{bail, unknown};
use crate::value::Raw;

const LT: Order = Order(Order::LESS);
const LE: Order = Order(Order::LESS | Order::EQUAL);
const GT: Order = Order(Order::GREATER);
const GE: Order = Order(Order::GREATER | Order::EQUAL);
const EQ: Order = Order(Order::EQUAL);
const NE: Order = Order(Order::LESS | Order::GREATER);

/// The first match wins, so an integer form comes before its float form.
#[rustfmt::skip]
const FORMS: &[(&str, &[ValueType], ValueType, Op)] = &[
    ("and", &[B, B], B, Op::And), ("or", &[B, B], B, Op::Or), ("not", &[B], B, Op::Not),
    ("<", &[I, I], B, Op::CompareInt(LT)), ("<", &[F, F], B, Op::CompareFloat(LT)),
    ("<=", &[I, I], B, Op::CompareInt(LE)), ("<=", &[F, F], B, Op::CompareFloat(LE)),
    (">", &[I, I], B, Op::CompareInt(GT)), (">", &[F, F], B, Op::CompareFloat(GT)),
    (">=", &[I, I], B, Op::CompareInt(GE)), (">=", &[F, F], B, Op::CompareFloat(GE)),
    ("==", &[I, I], B, Op::Same), ("==", &[F, F], B, Op::CompareFloat(EQ)),
    ("==", &[B, B], B, Op::Same), ("==", &[E, E], B, Op::Same), ("==", &[V, V], B, Op::SameVector),
    ("!=", &[I, I], B, Op::Differ), ("!=", &[F, F], B, Op::CompareFloat(NE)),
    ("!=", &[B, B], B, Op::Differ), ("!=", &[E, E], B, Op::Differ),
    ("+", &[I, I], I, Op::AddInt), ("+", &[F, F], F, Op::Add), ("+", &[V, V], V, Op::AddVector),
    ("-", &[I, I], I, Op::SubInt), ("-", &[F, F], F, Op::Sub), ("-", &[V, V], V, Op::SubVector),
    ("-", &[I], I, Op::NegInt), ("-", &[F], F, Op::Neg), ("-", &[V], V, Op::NegVector),
    ("*", &[I, I], I, Op::MulInt), ("*", &[F, F], F, Op::Mul),
    ("*", &[V, F], V, Op::Scale), ("*", &[F, V], V, Op::ScaleLeft),
    ("/", &[F, F], F, Op::Div), ("/", &[V, F], V, Op::Shrink),
    ("%", &[I, I], I, Op::RemInt), ("%", &[F, F], F, Op::Rem),
    ("if", &[B, I, I], I, Op::If), ("if", &[B, F, F], F, Op::If), ("if", &[B, B, B], B, Op::If),
    ("if", &[B, V, V], V, Op::If), ("if", &[B, E, E], E, Op::If),
    ("min", &[I, I], I, Op::MinInt), ("min", &[F, F], F, Op::Min),
    ("max", &[I, I], I, Op::MaxInt), ("max", &[F, F], F, Op::Max),
    ("abs", &[I], I, Op::AbsInt), ("abs", &[F], F, Op::Abs),
    ("floor", &[F], I, Op::Floor), ("sqrt", &[F], F, Op::Sqrt), ("sin", &[F], F, Op::Sin), ("cos", &[F], F, Op::Cos),
    ("clamp", &[F, F, F], F, Op::Clamp), ("lerp", &[F, F, F], F, Op::Lerp),
    ("vec", &[F, F, F], V, Op::Vector), ("length", &[V], F, Op::Length), ("normalize", &[V], V, Op::Normalize),
    ("distance", &[V, V], F, Op::Distance), ("dot", &[V, V], F, Op::Dot),
];

impl Expr {
    /// The expression as type `wanted`. Only an int turns into another type, a float.
    pub(crate) fn converted(self, wanted: ValueType) -> Result<Self> {
        match (self.value_type, wanted) {
            (I, F) => Ok(Self::apply(Op::ToFloat, vec![self], F)),
            (found, _) if found == wanted => Ok(self),
            (found, _) => bail!(Format, "expected {wanted}, but this is {found}"),
        }
    }

    pub(super) fn call(name: &str, args: Vec<Self>) -> Result<Self> {
        let forms = || FORMS.iter().filter(|form| form.0 == name);
        let fits = |wanted: &[ValueType]| {
            wanted.len() == args.len()
                && args.iter().zip(wanted).all(|(a, &w)| a.value_type == w || (a.value_type, w) == (I, F))
        };
        if let Some(&(_, wanted, result, op)) = forms().find(|form| fits(form.1)) {
            let args = args.into_iter().zip(wanted).map(|(arg, &wanted)| arg.converted(wanted));
            return Ok(Self::apply(op, args.collect::<Result<_>>()?, result));
        }
        if forms().next().is_none() {
            let mut names: Vec<_> = FORMS.iter().map(|form| form.0).skip_while(|&name| name != "if").collect();
            names.dedup();
            return Err(unknown("function", name, names.into_iter().chain(["random"])));
        }
        let list = |types: &[ValueType]| types.iter().map(ValueType::to_string).collect::<Vec<_>>().join(" and ");
        let found: Vec<_> = args.iter().map(|arg| arg.value_type).collect();
        let wanted: Vec<_> = forms().map(|form| list(form.1)).collect();
        let found = if found.is_empty() { "nothing".into() } else { list(&found) };
        bail!(Format, "`{name}` takes {}; it was given {found}", wanted.join(", or "))
    }

    /// Builds a node, and folds it if its arguments are constants.
    pub(super) fn apply(op: Op, args: Vec<Self>, value_type: ValueType) -> Self {
        let args: Box<[Node]> = args.into_iter().map(|arg| arg.node).collect();
        let constant = |index: usize| match args.get(index) {
            Some(Node::Constant(value)) => Some(*value),
            Some(_) => None,
            None => Some(Raw::default()),
        };
        let node = match (op, &args[0], [0, 1, 2].map(constant)) {
            (_, _, [Some(a), Some(b), Some(c)]) => Node::Constant(op.apply([a, b, c])),
            (Op::CompareFloat(order), Node::Input(id), [_, Some(bound), _]) => {
                Node::Threshold(*id, order, bound.float())
            }
            (Op::And, Node::Input(id), _) => Node::Guarded(*id, args[1].clone().into()),
            _ => Node::Call(op, args),
        };
        Self { node, value_type }
    }
}
