//! Generates the parser's tables from the grammar.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    const GRAMMAR: &str = "src/parse/grammar.lalrpop";
    println!("cargo::rerun-if-changed={GRAMMAR}");
    lalrpop::Configuration::new().set_in_dir("src").set_out_dir(std::env::var("OUT_DIR")?).process()
}
