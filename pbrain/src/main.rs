//! `pbrain-five`: the engine behind the Gomocup protocol. docs/gomocup.md lists the commands.

mod board;
mod input;
mod opening;
mod output;
mod session;
mod settings;
mod setup;
mod thinking;

use std::process::ExitCode;

fn main() -> ExitCode {
    let setup = setup::Setup::load(five_console::arguments());
    match setup.and_then(|setup| session::Session::new(setup).run(&input::Input::from_stdin())) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::say(format_args!("ERROR {error:#}"));
            ExitCode::from(2)
        }
    }
}
