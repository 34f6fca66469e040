//! The shell's arithmetic, in which a comparison is the number 1 or 0.

use shuck_ast::{
    ArithmeticAssignOp, ArithmeticBinaryOp, ArithmeticExpr, ArithmeticExprNode, ArithmeticLvalue, ArithmeticPostfixOp,
    ArithmeticUnaryOp,
};

use super::{Lowering, parameter, unknown};
use crate::parse::program::{Kind, Node, Operator, Shell};

impl Lowering<'_> {
    pub(super) fn arithmetic(self, sum: &ArithmeticExprNode) -> Node {
        let at = sum.span.start.offset();
        let Some(inner) = self.deeper() else { return unknown(at) };
        let number = |number| Kind::Number(number).at(at);
        let get = |name: &str| Shell::Number(parameter(name, at)).at(at);
        let set = |name: &str, value| Shell::Set { name: name.into(), value, append: false, local: false }.at(at);
        let step = |operand: &ArithmeticExprNode, by| match &operand.kind {
            ArithmeticExpr::Variable(name) => set(name, get(name).binary(Operator::Add, number(by))),
            _ => unknown(at),
        };
        match &sum.kind {
            ArithmeticExpr::Number(digits) => Shell::Number(Node::text(digits.slice(self.text), at)).at(at),
            ArithmeticExpr::Variable(name) => get(name),
            ArithmeticExpr::ShellWord(word) => Shell::Number(inner.word(word)).at(at),
            ArithmeticExpr::Parenthesized { expression } => inner.arithmetic(expression),
            ArithmeticExpr::Unary { op, expr } => match op {
                ArithmeticUnaryOp::PreIncrement => step(expr, 1),
                ArithmeticUnaryOp::PreDecrement => step(expr, -1),
                ArithmeticUnaryOp::Plus => inner.arithmetic(expr),
                ArithmeticUnaryOp::Minus => number(0).binary(Operator::Subtract, inner.arithmetic(expr)),
                ArithmeticUnaryOp::LogicalNot => holds(inner.arithmetic(expr), false),
                ArithmeticUnaryOp::BitwiseNot => unknown(at),
            },
            // Its value is the one from before the step.
            ArithmeticExpr::Postfix { op, expr } => {
                let by = if *op == ArithmeticPostfixOp::Increment { 1 } else { -1 };
                step(expr, by).binary(Operator::Subtract, number(by))
            }
            ArithmeticExpr::Assignment { target: ArithmeticLvalue::Variable(name), op, value } => {
                let value = inner.arithmetic(value);
                set(
                    name,
                    match op {
                        ArithmeticAssignOp::Assign => value,
                        ArithmeticAssignOp::AddAssign => get(name).binary(Operator::Add, value),
                        ArithmeticAssignOp::SubAssign => get(name).binary(Operator::Subtract, value),
                        _ => Kind::Unknown(vec![value]).at(at),
                    },
                )
            }
            ArithmeticExpr::Binary { left, op, right } => {
                operation(inner.arithmetic(left), *op, inner.arithmetic(right))
            }
            _ => unknown(at),
        }
    }
}

fn operation(left: Node, operator: ArithmeticBinaryOp, right: Node) -> Node {
    let at = left.at;
    match operator {
        ArithmeticBinaryOp::Add => left.binary(Operator::Add, right),
        ArithmeticBinaryOp::Subtract => left.binary(Operator::Subtract, right),
        ArithmeticBinaryOp::Equal => holds(left.binary(Operator::Equal, right), true),
        ArithmeticBinaryOp::NotEqual => holds(left.binary(Operator::Equal, right), false),
        ArithmeticBinaryOp::LessThan => holds(left.binary(Operator::Less, right), true),
        ArithmeticBinaryOp::GreaterThanOrEqual => holds(left.binary(Operator::Less, right), false),
        ArithmeticBinaryOp::GreaterThan => holds(right.binary(Operator::Less, left), true),
        ArithmeticBinaryOp::LessThanOrEqual => holds(right.binary(Operator::Less, left), false),
        ArithmeticBinaryOp::LogicalAnd => left.choose(holds(right, true), Kind::Number(0).at(at)),
        ArithmeticBinaryOp::LogicalOr => left.choose(Kind::Number(1).at(at), holds(right, true)),
        ArithmeticBinaryOp::Comma => Kind::Block(vec![left, right]).at(at),
        _ => Kind::Unknown(vec![left, right]).at(at),
    }
}

/// 1 where a condition has this truth, and otherwise 0.
fn holds(condition: Node, truth: bool) -> Node {
    let [then, otherwise] = [truth, !truth].map(|number| Kind::Number(number.into()).at(condition.at));
    condition.choose(then, otherwise)
}
