fn main() -> std::process::ExitCode {
    crowdlens::cli::main()
}
