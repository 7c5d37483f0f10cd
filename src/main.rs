use std::process::ExitCode;

fn main() -> ExitCode {
    kops_priority::main()
}
