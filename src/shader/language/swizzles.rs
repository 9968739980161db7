//! Swizzles, such as `color.zyx()`.

use super::{Float2, Float3, Float4, Lanes};

/// Gives the first types the swizzles in the lists, each of which makes vectors of one size.
macro_rules! swizzles {
    ($($from:ident)*, $lists:tt) => {$(
        impl<L: Lanes> $from<L> {
            swizzles!(@methods $lists);
        }
    )*};
    (@methods { $($to:ident: $($name:ident)*;)* }) => {$($(
        #[doc = concat!("The components ", stringify!($name), ".")]
        #[inline]
        #[must_use]
        pub fn $name(self) -> $to<L> {
            $to::of(pick(&self.words(), stringify!($name)))
        }
    )*)*};
}

#[inline]
fn pick<T: Copy, const N: usize>(components: &[T], name: &str) -> [T; N] {
    // The letters run w, x, y, z.
    std::array::from_fn(|index| components[usize::from(name.as_bytes()[index] - b'w' + 3) % 4])
}

swizzles!(Float2 Float3 Float4, {
    Float2: xx xy yx yy;
    Float3: xxx xxy xyx xyy yxx yxy yyx yyy;
    Float4: xxxx xxxy xxyx xxyy xyxx xyxy xyyx xyyy yxxx yxxy yxyx yxyy yyxx yyxy yyyx yyyy;
});

swizzles!(Float3 Float4, {
    Float2: xz yz zx zy zz;
    Float3: xxz xyz xzx xzy xzz yxz yyz yzx yzy yzz zxx zxy zxz zyx zyy zyz zzx zzy zzz;
    Float4: xxxz xxyz xxzx xxzy xxzz xyxz xyyz xyzx xyzy xyzz xzxx xzxy xzxz xzyx xzyy xzyz xzzx xzzy xzzz
        yxxz yxyz yxzx yxzy yxzz yyxz yyyz yyzx yyzy yyzz yzxx yzxy yzxz yzyx yzyy yzyz yzzx yzzy yzzz zxxx
        zxxy zxxz zxyx zxyy zxyz zxzx zxzy zxzz zyxx zyxy zyxz zyyx zyyy zyyz zyzx zyzy zyzz zzxx zzxy zzxz
        zzyx zzyy zzyz zzzx zzzy zzzz;
});

swizzles!(Float4, {
    Float2: xw yw zw wx wy wz ww;
    Float3: xxw xyw xzw xwx xwy xwz xww yxw yyw yzw ywx ywy ywz yww zxw zyw zzw zwx zwy zwz zww wxx wxy wxz
        wxw wyx wyy wyz wyw wzx wzy wzz wzw wwx wwy wwz www;
    Float4: xxxw xxyw xxzw xxwx xxwy xxwz xxww xyxw xyyw xyzw xywx xywy xywz xyww xzxw xzyw xzzw xzwx xzwy
        xzwz xzww xwxx xwxy xwxz xwxw xwyx xwyy xwyz xwyw xwzx xwzy xwzz xwzw xwwx xwwy xwwz xwww yxxw yxyw
        yxzw yxwx yxwy yxwz yxww yyxw yyyw yyzw yywx yywy yywz yyww yzxw yzyw yzzw yzwx yzwy yzwz yzww ywxx
        ywxy ywxz ywxw ywyx ywyy ywyz ywyw ywzx ywzy ywzz ywzw ywwx ywwy ywwz ywww zxxw zxyw zxzw zxwx zxwy
        zxwz zxww zyxw zyyw zyzw zywx zywy zywz zyww zzxw zzyw zzzw zzwx zzwy zzwz zzww zwxx zwxy zwxz zwxw
        zwyx zwyy zwyz zwyw zwzx zwzy zwzz zwzw zwwx zwwy zwwz zwww wxxx wxxy wxxz wxxw wxyx wxyy wxyz wxyw
        wxzx wxzy wxzz wxzw wxwx wxwy wxwz wxww wyxx wyxy wyxz wyxw wyyx wyyy wyyz wyyw wyzx wyzy wyzz wyzw
        wywx wywy wywz wyww wzxx wzxy wzxz wzxw wzyx wzyy wzyz wzyw wzzx wzzy wzzz wzzw wzwx wzwy wzwz wzww
        wwxx wwxy wwxz wwxw wwyx wwyy wwyz wwyw wwzx wwzy wwzz wwzw wwwx wwwy wwwz wwww;
});
