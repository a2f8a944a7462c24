//! The effect of `-W` flags.

use crate::{Level, Severity, Warning};

impl Warning {
    pub(crate) fn shows_in_system_headers(self) -> bool {
        matches!(self, Self::WarningDirective | Self::PragmaMessages | Self::UserDefinedWarnings | Self::FinalMacro)
    }

    fn is_named_by(self, name: &str) -> bool {
        (self.name() == name && !name.is_empty()) || self.groups().contains(&name) || name == "everything"
    }

    /// Whether clang has a warning or a group of this name, checked here or not.
    pub fn is_known_name(name: &str) -> bool {
        Self::ALL.iter().any(|warning| warning.is_named_by(name))
            || include_str!("clang_warning_names.txt").split_ascii_whitespace().any(|known| known == name)
    }
}

#[derive(Clone)]
pub(crate) struct WarningState {
    enabled: [bool; Warning::COUNT],
    /// Whether the warning is an error, if that does not follow `-Werror`.
    is_error: [Option<bool>; Warning::COUNT],
    all_are_errors: bool,
    pub errors_are_fatal: bool,
    pub system_headers: bool,
}

impl Default for WarningState {
    fn default() -> Self {
        Self {
            enabled: std::array::from_fn(|index| Warning::ALL[index].level() != Level::Off),
            is_error: std::array::from_fn(|index| match Warning::ALL[index] {
                Warning::PragmaMessages => Some(false),
                warning => (warning.level() == Level::Error).then_some(true),
            }),
            all_are_errors: false,
            errors_are_fatal: false,
            system_headers: false,
        }
    }
}

impl WarningState {
    pub fn severity(&self, warning: Warning) -> Option<Severity> {
        let is_error = self.is_error[warning as usize].unwrap_or(self.all_are_errors);
        self.enabled[warning as usize].then_some(if is_error { Severity::Error } else { Severity::Warning })
    }

    /// Applies what follows `-W`. Returns whether the name is known.
    pub fn apply_flag(&mut self, flag: &str) -> bool {
        let (positive, name) = flag.strip_prefix("no-").map_or((true, flag), |name| (false, name));
        match name {
            "error" => self.all_are_errors = positive,
            "system-headers" => self.system_headers = positive,
            "fatal-errors" => self.errors_are_fatal = positive,
            "" => return self.update("extra", Some(positive), None),
            _ => {
                return match name.strip_prefix("error=").or_else(|| name.strip_prefix("error-")) {
                    Some(name) => self.update(name, positive.then_some(true), Some(positive)),
                    None => self.update(name, Some(positive), None),
                };
            }
        }
        true
    }

    /// `-pedantic-errors`.
    pub fn refuse_extensions(&mut self) {
        for &warning in Warning::ALL.iter().filter(|warning| warning.is_named_by("pedantic")) {
            (self.enabled[warning as usize], self.is_error[warning as usize]) = (true, Some(true));
        }
    }

    pub fn set_exactly(&mut self, name: &str, severity: Option<Severity>) -> bool {
        self.update(name, Some(severity.is_some()), severity.map(|severity| severity >= Severity::Error))
    }

    fn update(&mut self, name: &str, enabled: Option<bool>, is_error: Option<bool>) -> bool {
        for &warning in Warning::ALL.iter().filter(|warning| warning.is_named_by(name)) {
            // Only `-pedantic-errors` reaches the extensions that are diagnosed without `-pedantic`.
            if name == "pedantic" && warning.level() != Level::Off {
                continue;
            }
            let index = warning as usize;
            self.enabled[index] = enabled.unwrap_or(self.enabled[index]);
            self.is_error[index] = is_error.or(self.is_error[index]);
        }
        Warning::is_known_name(name) || name.starts_with("frame-larger-than=") || name.starts_with("larger-than=")
    }
}
