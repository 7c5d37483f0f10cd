//! Generates a repository with many clusters among unrelated application files.

use crate::fleet::fleet;
use crate::measure::Bench;

/// The extension of each kind of application file, and a line of it in which `#` stands for the line's number.
const APPLICATION_FILES: [(&str, &str); 4] = [
    ("yaml", "- {name: SETTING_#, value: \"some value\"}\n"),
    ("go", "func handle#(w http.ResponseWriter) { log(w) }\n"),
    ("json", "{\"id\": #, \"state\": \"active\", \"tags\": []}\n"),
    ("ts", "export const item# = () => render('item');\n"),
];

pub fn cluster_name(cluster: usize) -> String {
    format!("c{cluster:04}.example.com")
}

/// Each cluster has ten groups, and its rendered ConfigMap beside them.
pub fn write(bench: &Bench, root: &str, clusters: usize, other_files: usize) {
    for name in (0..clusters).map(cluster_name) {
        bench.write(
            &format!("{root}/clusters/{name}/cluster.yaml"),
            &fleet(10).replace("prod.example.com", &name),
        );
    }
    bench.output(
        &format!("kops-priority render {root} -A -o {root}/clusters/{{cluster}}/priorities.yaml"),
        0,
    );
    for n in 0..other_files {
        let (extension, line) = APPLICATION_FILES[n % APPLICATION_FILES.len()];
        let text: String = (0..150)
            .map(|number| line.replace('#', &number.to_string()))
            .collect();
        bench.write(
            &format!("{root}/apps/{}/{}/{n}.{extension}", n % 40, n % 400),
            &text,
        );
    }
}
