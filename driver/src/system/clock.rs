//! The local time zone, for `__DATE__`, `__TIME__` and `__TIMESTAMP__`.

/// By how many seconds the local time is ahead of UTC at this moment.
#[allow(unsafe_code)]
pub fn zone_offset(seconds: i64) -> i64 {
    // SAFETY: zeros make a valid `tm`, both pointers are to live locals, and nothing here changes the environment.
    unsafe {
        let mut parts: libc::tm = std::mem::zeroed();
        libc::localtime_r(&seconds, &mut parts);
        parts.tm_gmtoff
    }
}
