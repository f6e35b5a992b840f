/// Writes a documented `with_*` method for each listed field.
#[doc(hidden)]
#[macro_export]
macro_rules! setters {
    ($($method:ident($field:ident: $kind:ty)),* $(,)?) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](field@Self::", stringify!($field), ").")]
        #[must_use]
        #[inline]
        pub fn $method(mut self, $field: $kind) -> Self {
            self.$field = $field.into();
            self
        }
    )*};
}
