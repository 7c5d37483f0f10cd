//! The asynchronous runtime. All connections share one thread, which is the caller's.

use std::io;
use std::sync::LazyLock;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};

use crate::text::diagnostic::{Diagnostic, Result};

/// Each DNS lookup blocks a thread, and the C library reserves 64 MiB of address space for each
/// thread, so there are only a few.
const MAX_DNS_THREADS: usize = 3;

/// The runtime is never dropped, because dropping it would wait for any DNS lookup that hangs.
static RUNTIME: LazyLock<io::Result<Runtime>> = LazyLock::new(|| {
    Builder::new_current_thread()
        .enable_all()
        .max_blocking_threads(MAX_DNS_THREADS)
        .build()
});

/// Runs `future` to completion. This fails only if the runtime cannot be started.
pub(crate) fn block_on<T>(future: impl Future<Output = T>) -> Result<T> {
    match &*RUNTIME {
        Ok(runtime) => Ok(runtime.block_on(future)),
        Err(error) => Err(Diagnostic::error(format!(
            "cannot set up networking: {error}"
        ))),
    }
}

/// Returns the output of `future`, or cancels it and returns `None` once `limit` has passed.
pub(crate) async fn with_timeout<T>(limit: Duration, future: impl Future<Output = T>) -> Option<T> {
    tokio::time::timeout(limit, future).await.ok()
}

#[cfg(test)]
mod tests {
    use std::future;

    use super::*;

    #[test]
    fn a_finished_future_gives_its_output() {
        let future = with_timeout(Duration::MAX, future::ready(7));
        assert_eq!(block_on(future), Ok(Some(7)));
    }

    #[test]
    fn a_future_that_never_finishes_times_out() {
        let future = with_timeout(Duration::ZERO, future::pending::<()>());
        assert_eq!(block_on(future), Ok(None));
    }
}
