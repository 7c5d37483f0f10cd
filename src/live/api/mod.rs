//! A read-only client for the Kubernetes API. This is the only module that uses kube and tokio.
//!
//! To read from a cluster, load a [`Kubeconfig`], choose a context, look up the
//! [`ConnectionSettings`] for that context, and open a [`Connection`] with them. Synchronous code
//! runs the futures with `block_on`.
//!
//! Two rules hold throughout: only GET requests are sent, and no message contains a credential.

mod access;
mod client;
mod connection;
mod context;
mod errors;
mod exec;
mod kubeconfig;
mod proxy;
mod runtime;
mod stream;

pub(crate) use self::access::ConnectionSettings;
pub(crate) use self::connection::Connection;
pub(super) use self::connection::{Lookup, percent_encode};
pub(crate) use self::context::{Target, TargetKind};
pub(crate) use self::kubeconfig::Kubeconfig;
pub(crate) use self::runtime::{block_on, with_timeout};
pub(crate) use self::stream::Stream;
