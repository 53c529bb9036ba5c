//! Reads the text of an expression, by precedence climbing. The limit on tokens also bounds the depth of recursion.

use super::eval::{Node, Op, Search};
use super::{Expr, Symbol, Symbols};
use crate::error::{bail, ensure, unknown};
use crate::{EntityId, Result, Value, ValueType, limits};

pub(super) const KEYWORDS: [&str; 6] = ["true", "false", "none", "and", "or", "not"];

pub(super) fn parse(text: &str, symbols: &Symbols, site: u32) -> Result<Expr> {
    let mut parser = Parser { tokens: &tokens(text)?, next: 0, symbols, site, is_in_search: false };
    let expr = parser.binary(0)?;
    match parser.peek() {
        "" => Ok(expr),
        "=" => bail!(Format, "`=` does not compare; write `==`"),
        token => bail!(Format, "expected an operator, but found `{token}`"),
    }
}

fn tokens(text: &str) -> Result<Vec<&str>> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let word = |c: char| c.is_alphanumeric() || c == '_';
        let length = if first.is_ascii_digit() {
            let mut before = first;
            let ends = |c: char| {
                let exponent_sign = matches!((std::mem::replace(&mut before, c), c), ('e' | 'E', '+' | '-'));
                !(word(c) || c == '.' || exponent_sign)
            };
            rest.find(ends).unwrap_or(rest.len())
        } else if word(first) {
            rest.find(|c| !word(c)).unwrap_or(rest.len())
        } else if ["<=", ">=", "==", "!=", "&&", "||"].iter().any(|pair| rest.starts_with(pair)) {
            2
        } else {
            first.len_utf8()
        };
        tokens.push(match &rest[..length] {
            "&&" => "and",
            "||" => "or",
            "!" => "not",
            token => token,
        });
        ensure!(
            tokens.len() <= limits::EXPRESSION_TOKENS,
            Limit,
            "an expression may have at most {} tokens",
            limits::EXPRESSION_TOKENS
        );
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

const NOT_PRECEDENCE: u8 = 2;
const NEGATE_PRECEDENCE: u8 = 5;

fn precedence(operator: &str) -> Option<u8> {
    match operator {
        "or" => Some(1),
        "and" => Some(2),
        "<" | "<=" | ">" | ">=" | "==" | "!=" => Some(3),
        "+" | "-" => Some(4),
        "*" | "/" | "%" => Some(5),
        _ => None,
    }
}

struct Parser<'a> {
    tokens: &'a [&'a str],
    next: usize,
    symbols: &'a Symbols,
    site: u32,
    is_in_search: bool,
}

impl<'a> Parser<'a> {
    /// The next token, or "" at the end.
    fn peek(&self) -> &'a str {
        self.tokens.get(self.next).copied().unwrap_or("")
    }

    fn take(&mut self) -> &'a str {
        let token = self.peek();
        self.next += 1;
        token
    }

    fn accept(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        self.next += usize::from(found);
        found
    }

    fn close(&mut self) -> Result<()> {
        match self.take() {
            ")" => Ok(()),
            "" => bail!(Format, "a `(` is never closed"),
            token => bail!(Format, "expected `)`, but found `{token}`"),
        }
    }

    /// Reads operands joined by operators that bind tighter than `floor`.
    fn binary(&mut self, floor: u8) -> Result<Expr> {
        let mut left = self.operand()?;
        while let Some(level) = precedence(self.peek()).filter(|&level| level > floor) {
            let operator = self.take();
            let args = vec![left, self.binary(level)?];
            left = match operator {
                "!=" if args[0].value_type == ValueType::Vector => Expr::call("not", vec![Expr::call("==", args)?])?,
                _ => Expr::call(operator, args)?,
            };
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expr> {
        let mut expr = match self.take() {
            "" => bail!(Format, "the expression ends where a value should be"),
            "-" => return Expr::call("-", vec![self.binary(NEGATE_PRECEDENCE)?]),
            "not" => return Expr::call("not", vec![self.binary(NOT_PRECEDENCE)?]),
            "true" => Expr::constant(Value::Bool(true)),
            "false" => Expr::constant(Value::Bool(false)),
            "none" => Expr::constant(Value::Entity(EntityId::NONE)),
            "(" => {
                let inner = self.binary(0)?;
                self.close()?;
                inner
            }
            token if token.starts_with(|c: char| c.is_ascii_digit()) => match (token.parse(), token.parse::<f32>()) {
                (Ok(int), _) => Expr::constant(Value::Int(int)),
                (_, Ok(float)) if float.is_finite() => Expr::constant(Value::Float(float)),
                _ => bail!(Format, "`{token}` is not a usable number"),
            },
            name if !super::is_identifier(name) => bail!(Format, "expected a value, but found `{name}`"),
            name @ ("nearest" | "count") if self.symbols.random && self.accept("(") => self.search(name)?,
            name if self.accept("(") => self.call(name)?,
            "it" if self.is_in_search => Expr { node: Node::Candidate, value_type: ValueType::Entity },
            name => self.input(name)?,
        };
        while self.accept(".") {
            expr = self.member(expr)?;
        }
        Ok(expr)
    }

    fn arguments(&mut self) -> Result<Vec<Expr>> {
        let mut args = Vec::new();
        while self.peek() != ")" && (args.is_empty() || self.accept(",")) {
            args.push(self.binary(0)?);
        }
        self.close().map(|()| args)
    }

    fn search(&mut self, name: &str) -> Result<Expr> {
        ensure!(
            !std::mem::replace(&mut self.is_in_search, true),
            Format,
            "`{name}` cannot be used within another search"
        );
        let mut args = self.arguments()?.into_iter().peekable();
        self.is_in_search = false;
        let counts = name == "count";
        let (Some(radius), Some(filter), rank, None) =
            (args.next(), args.next(), args.next_if(|_| !counts), args.next())
        else {
            bail!(Format, "`{name}` takes a radius and a condition on `it`, as in `{name}(10, it.hostile)`");
        };
        let rank = rank.unwrap_or(Expr::constant(Value::Int(1))).converted(ValueType::Int)?.node;
        let search = Search {
            radius: radius.converted(ValueType::Float)?.node,
            filter: filter.converted(ValueType::Bool)?.node,
            rank: (!counts).then_some(rank),
        };
        Ok(Expr {
            node: Node::Search(Box::new(search)),
            value_type: if counts { ValueType::Int } else { ValueType::Entity },
        })
    }

    fn call(&mut self, name: &str) -> Result<Expr> {
        let mut args = self.arguments()?;
        if let Some(count) = self.symbols.counts.iter().find(|count| count.name == name) {
            let Ok([radius]) = <[Expr; 1]>::try_from(args) else { bail!(Format, "`{name}` takes a radius") };
            let radius = Box::new(radius.converted(ValueType::Float)?.node);
            return Ok(Expr { node: Node::Count(count.id, radius), value_type: count.value_type });
        }
        if name != "random" {
            return Expr::call(name, args);
        }
        ensure!(self.symbols.random, Format, "`random` is only available to an agent of a world");
        let site = self.site.wrapping_mul(2 * limits::EXPRESSION_TOKENS as u32).wrapping_add(self.next as u32);
        let draw = Expr { node: Node::Random(site), value_type: ValueType::Float };
        if args.is_empty() {
            return Ok(draw);
        }
        let numbers = args.len() == 2 && args.iter().all(|a| matches!(a.value_type, ValueType::Int | ValueType::Float));
        ensure!(numbers, Format, "`random` takes nothing, or a lowest and a highest number");
        args.push(draw);
        Expr::call("lerp", args)
    }

    /// One of `own` or of the traits. A name such as `world.alarm` is one symbol, not a member of `world`.
    fn symbol(&mut self, what: &str, own: &'a [Symbol], name: &str) -> Result<&'a Symbol> {
        let traits = &self.symbols.traits;
        let find = |name: &str| own.iter().find(|symbol| symbol.name == name).or_else(|| traits.get(name));
        let mut name = name.to_owned();
        if self.peek() == "." && find(&name).is_none() {
            self.take();
            name = format!("{name}.{}", self.take());
        }
        let known = own.iter().map(|symbol| &symbol.name).chain(traits.keys());
        let symbol = find(&name).ok_or_else(|| unknown(what, &name, known))?;
        if let Some(used) = &symbol.used {
            used.store(true, std::sync::atomic::Ordering::Relaxed);
        }
        Ok(symbol)
    }

    fn input(&mut self, name: &str) -> Result<Expr> {
        let input = self.symbol("name", &self.symbols.inputs, name)?;
        Ok(Expr { node: Node::Input(input.id), value_type: input.value_type })
    }

    fn member(&mut self, owner: Expr) -> Result<Expr> {
        let name = self.take();
        match owner.value_type {
            ValueType::Vector => {
                let axis = crate::error::find("axis", name, ["x", "y", "z"])?;
                Ok(Expr::apply(Op::Axis(axis), vec![owner], ValueType::Float))
            }
            ValueType::Entity => {
                let member = self.symbol("member", &self.symbols.members, name)?;
                Ok(Expr { node: Node::Member(Box::new(owner.node), member.id), value_type: member.value_type })
            }
            other => bail!(Format, "{other} has no member `{name}`"),
        }
    }
}
