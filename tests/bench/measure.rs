//! Measures the time and memory of commands, which run in a temporary directory.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt, fs};

use serde_json::Value;
use tempfile::TempDir;

/// A command that takes longer is timed only once.
const SLOW_SECONDS: f64 = 1.5;

#[derive(Clone, Copy)]
pub struct Cost {
    pub milliseconds: f64,
    megabytes: f64,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1} ms, {:.1} MB", self.milliseconds, self.megabytes)
    }
}

impl Cost {
    /// Returns two table cells: the ratio to `other` in time, and in memory.
    pub fn ratios_to(self, other: Self) -> String {
        format!(
            "{:.1}x | {:.1}x",
            self.milliseconds / other.milliseconds,
            self.megabytes / other.megabytes
        )
    }
}

pub struct Bench {
    directory: TempDir,
    /// The directories of `PATH`. The first holds `yq-render`.
    search_path: Vec<PathBuf>,
}

impl Bench {
    pub fn new() -> Self {
        let mut search_path = vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/bench")];
        search_path.extend(env::var_os("KUBEBUILDER_ASSETS").map(PathBuf::from));
        search_path.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));

        Self {
            directory: tempfile::tempdir().unwrap(),
            search_path,
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let words: Vec<&str> = line.split(' ').collect();
        let mut command = Command::new(words[0]);
        command
            .args(&words[1..])
            .current_dir(&self.directory)
            .env_clear();
        command
            .env("PATH", env::join_paths(&self.search_path).unwrap())
            .env("HOME", self.directory.path());
        command
    }

    /// Runs a command line, which is split at spaces and must exit with `code`. Returns its standard output.
    pub fn output(&self, line: &str, code: i32) -> String {
        let output = self
            .command(line)
            .output()
            .unwrap_or_else(|error| panic!("{line}: {error}"));
        assert_eq!(
            output.status.code(),
            Some(code),
            "{line}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// Measures the median time, and the peak resident memory of one run, which must exit with `code`.
    pub fn cost(&self, line: &str, code: i32) -> Cost {
        self.output(
            &format!("time --quiet --format %M,%e --output once {line}"),
            code,
        );
        let report = self.read("once");
        let (kibibytes, seconds) = report.trim().split_once(',').unwrap();
        let kibibytes: f64 = kibibytes.parse().unwrap();
        let mut seconds: f64 = seconds.parse().unwrap();
        if seconds <= SLOW_SECONDS {
            seconds = self.median_seconds(line);
        }
        Cost {
            milliseconds: seconds * 1000.0,
            megabytes: kibibytes * 1024.0 / 1e6,
        }
    }

    fn median_seconds(&self, line: &str) -> f64 {
        let mut hyperfine = self.command(
            "hyperfine --shell none --warmup 1 --max-runs 30 --output pipe --ignore-failure --export-json times",
        );
        assert!(hyperfine.arg(line).output().unwrap().status.success());
        let report: Value = serde_json::from_str(&self.read("times")).unwrap();
        report["results"][0]["median"].as_f64().unwrap()
    }
}
