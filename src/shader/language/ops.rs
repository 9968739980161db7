//! The operations of Rust shaders that need nothing but their operands, and what each is in naga.

use naga::ScalarKind::{self, Bool, Float, Sint, Uint};
use naga::{BinaryOperator as Operator, DerivativeAxis as Axis, MathFunction as Function, UnaryOperator};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Meaning {
    // These work on each component alone, and take operands of one kind.
    Unary(UnaryOperator, ScalarKind),
    Binary(Operator, ScalarKind),
    Math(Function, ScalarKind),
    /// (condition, then, otherwise)
    Select(ScalarKind),
    /// From one kind to another, converting or else keeping the bits.
    Cast(ScalarKind, ScalarKind, bool),
    /// Fine or else coarse.
    Derivative(Axis, bool),

    /// A function of whole vectors of floats.
    Vector(Function),
    /// (first value)
    Variable(ScalarKind),
    /// Control flow, or an effect.
    Statement,
}

pub(crate) fn vector_size(components: usize) -> naga::VectorSize {
    [naga::VectorSize::Bi, naga::VectorSize::Tri, naga::VectorSize::Quad][components - 2]
}

macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident = $meaning:ident $(($($argument:expr),*))?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Op {
            $($(#[$doc])* $name),*
        }

        impl Op {
            /// In the order of their numbers.
            pub(crate) const ALL: &[Self] = &[$(Self::$name),*];

            pub(crate) fn meaning(self) -> Meaning {
                match self {
                    $(Self::$name => Meaning::$meaning $(($($argument),*))?),*
                }
            }
        }
    };
}

operations! {
    Negate = Unary(UnaryOperator::Negate, Float);
    Add = Binary(Operator::Add, Float);
    Subtract = Binary(Operator::Subtract, Float);
    Multiply = Binary(Operator::Multiply, Float);
    Divide = Binary(Operator::Divide, Float);
    Remainder = Binary(Operator::Modulo, Float);
    Less = Binary(Operator::Less, Float);
    LessEqual = Binary(Operator::LessEqual, Float);
    Equal = Binary(Operator::Equal, Float);
    Select = Select(Float);
    Abs = Math(Function::Abs, Float);
    Min = Math(Function::Min, Float);
    Max = Math(Function::Max, Float);
    Saturate = Math(Function::Saturate, Float);
    Sign = Math(Function::Sign, Float);
    Floor = Math(Function::Floor, Float);
    Ceil = Math(Function::Ceil, Float);
    Trunc = Math(Function::Trunc, Float);
    Round = Math(Function::Round, Float);
    Frac = Math(Function::Fract, Float);
    Sqrt = Math(Function::Sqrt, Float);
    Rsqrt = Math(Function::InverseSqrt, Float);
    Lerp = Math(Function::Mix, Float);
    Step = Math(Function::Step, Float);
    Smoothstep = Math(Function::SmoothStep, Float);
    Exp2 = Math(Function::Exp2, Float);
    Log2 = Math(Function::Log2, Float);
    Exp = Math(Function::Exp, Float);
    Log = Math(Function::Log, Float);
    Pow = Math(Function::Pow, Float);
    Sin = Math(Function::Sin, Float);
    Cos = Math(Function::Cos, Float);
    Tan = Math(Function::Tan, Float);
    Asin = Math(Function::Asin, Float);
    Acos = Math(Function::Acos, Float);
    Atan = Math(Function::Atan, Float);
    Atan2 = Math(Function::Atan2, Float);
    Sinh = Math(Function::Sinh, Float);
    Cosh = Math(Function::Cosh, Float);
    Tanh = Math(Function::Tanh, Float);
    Asinh = Math(Function::Asinh, Float);
    Acosh = Math(Function::Acosh, Float);
    Atanh = Math(Function::Atanh, Float);
    Radians = Math(Function::Radians, Float);
    Degrees = Math(Function::Degrees, Float);
    Ddx = Derivative(Axis::X, false);
    Ddy = Derivative(Axis::Y, false);
    DdxFine = Derivative(Axis::X, true);
    DdyFine = Derivative(Axis::Y, true);
    Fwidth = Derivative(Axis::Width, false);

    Dot = Vector(Function::Dot);
    Cross = Vector(Function::Cross);
    Length = Vector(Function::Length);
    Distance = Vector(Function::Distance);
    Normalize = Vector(Function::Normalize);
    FaceForward = Vector(Function::FaceForward);
    Reflect = Vector(Function::Reflect);
    /// Its last operand is a scalar, given in every component.
    Refract = Vector(Function::Refract);
    /// Its operands are the columns.
    Determinant = Vector(Function::Determinant);
    PackHalves = Vector(Function::Pack2x16float);
    UnpackHalves = Vector(Function::Unpack2x16float);

    IntAdd = Binary(Operator::Add, Sint);
    IntSubtract = Binary(Operator::Subtract, Sint);
    IntMultiply = Binary(Operator::Multiply, Sint);
    IntDivide = Binary(Operator::Divide, Sint);
    IntLess = Binary(Operator::Less, Sint);
    IntEqual = Binary(Operator::Equal, Sint);
    IntAnd = Binary(Operator::And, Sint);
    IntOr = Binary(Operator::InclusiveOr, Sint);
    IntXor = Binary(Operator::ExclusiveOr, Sint);
    ShiftLeft = Binary(Operator::ShiftLeft, Sint);
    ShiftRight = Binary(Operator::ShiftRight, Sint);
    IntMin = Math(Function::Min, Sint);
    IntMax = Math(Function::Max, Sint);
    IntAbs = Math(Function::Abs, Sint);
    IntFirstBitHigh = Math(Function::FirstLeadingBit, Sint);
    IntSelect = Select(Sint);
    UnsignedDivide = Binary(Operator::Divide, Uint);
    UnsignedLess = Binary(Operator::Less, Uint);
    UnsignedShiftRight = Binary(Operator::ShiftRight, Uint);
    UnsignedMin = Math(Function::Min, Uint);
    UnsignedMax = Math(Function::Max, Uint);
    UnsignedFirstBitHigh = Math(Function::FirstLeadingBit, Uint);
    FirstBitLow = Math(Function::FirstTrailingBit, Uint);
    CountBits = Math(Function::CountOneBits, Uint);
    ReverseBits = Math(Function::ReverseBits, Uint);

    And = Binary(Operator::And, Bool);
    Or = Binary(Operator::InclusiveOr, Bool);
    Xor = Binary(Operator::NotEqual, Bool);
    Not = Unary(UnaryOperator::LogicalNot, Bool);
    BoolSelect = Select(Bool);

    ToInt = Cast(Float, Sint, true);
    ToUnsigned = Cast(Float, Uint, true);
    ToBits = Cast(Float, Sint, false);
    FromBits = Cast(Sint, Float, false);
    IntToFloat = Cast(Sint, Float, true);
    UnsignedToFloat = Cast(Uint, Float, true);
    BoolToFloat = Cast(Bool, Float, true);
    BoolToInt = Cast(Bool, Sint, true);
    IntToBool = Cast(Sint, Bool, true);

    FloatVariable = Variable(Float);
    IntVariable = Variable(Sint);
    /// (variable)
    Get = Statement;
    /// (variable, value)
    Set = Statement;
    /// (condition)
    If = Statement;
    /// Its result stands for the loop.
    Loop = Statement;
    /// (loop, condition)
    Break = Statement;
    /// Of an `If` or a `Loop`.
    End = Statement;
    /// (condition)
    Discard = Statement;
    /// (depth)
    SetDepth = Statement;
    Barrier = Statement;
}
