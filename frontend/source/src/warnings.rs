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

/// What is said of one warning.
#[derive(Clone, Copy)]
struct Setting {
    level: Level,
    /// A flag or a pragma has named it, so `-pedantic` and `-Weverything` leave it alone, wherever they stand.
    is_chosen: bool,
    /// `-Werror` does not make it an error.
    stays_warning: bool,
}

#[derive(Clone)]
pub(crate) struct WarningState {
    settings: [Setting; Warning::COUNT],
    /// The least that an extension is.
    extensions: Level,
    everything: bool,
    all_are_errors: bool,
    pub errors_are_fatal: bool,
    pub system_headers: bool,
}

impl WarningState {
    pub fn new(extensions: Level) -> Self {
        let setting = |warning: Warning| Setting {
            level: warning.level(),
            is_chosen: false,
            stays_warning: matches!(warning, Warning::PragmaMessages | Warning::ProvedFault),
        };
        Self {
            settings: std::array::from_fn(|index| setting(Warning::ALL[index])),
            extensions,
            everything: false,
            all_are_errors: false,
            errors_are_fatal: false,
            system_headers: false,
        }
    }

    pub fn severity(&self, warning: Warning) -> Option<Severity> {
        let Setting { mut level, is_chosen, stays_warning } = self.settings[warning as usize];
        if !is_chosen && level != Level::Error {
            if self.extensions != Level::Off && warning.groups().contains(&"pedantic") {
                level = self.extensions;
            } else if self.everything {
                level = Level::On;
            }
        }
        match level {
            Level::Off => None,
            Level::On if stays_warning || !self.all_are_errors => Some(Severity::Warning),
            _ => Some(Severity::Error),
        }
    }

    pub fn is_chosen(&self, warning: Warning) -> bool {
        self.settings[warning as usize].is_chosen
    }

    /// Applies what follows `-W`. Returns whether the name is known.
    pub fn apply_flag(&mut self, flag: &str) -> bool {
        let (positive, name) = flag.strip_prefix("no-").map_or((true, flag), |name| (false, name));
        match name {
            "error" => self.all_are_errors = positive,
            "system-headers" => self.system_headers = positive,
            "fatal-errors" => self.errors_are_fatal = positive,
            "everything" if positive => self.everything = true,
            _ => {
                let of_error = name.strip_prefix("error=").or_else(|| name.strip_prefix("error-"));
                let name = of_error.unwrap_or(if name.is_empty() { "extra" } else { name });
                return self.update(name, |setting| match (of_error.is_some(), positive) {
                    (true, true) => setting.choose(Level::Error),
                    (true, false) => {
                        setting.stays_warning = true;
                        if setting.level == Level::Error {
                            setting.level = Level::On;
                        }
                    }
                    (false, true) if setting.level == Level::Error => setting.choose(Level::Error),
                    (false, true) => setting.choose(Level::On),
                    (false, false) => setting.choose(Level::Off),
                });
            }
        }
        true
    }

    pub fn set_exactly(&mut self, name: &str, severity: Option<Severity>) -> bool {
        self.update(name, |setting| match severity {
            None => setting.choose(Level::Off),
            Some(Severity::Warning) => *setting = Setting { level: Level::On, is_chosen: true, stays_warning: true },
            Some(_) => setting.choose(Level::Error),
        })
    }

    fn update(&mut self, name: &str, change: impl Fn(&mut Setting)) -> bool {
        let name = if name.starts_with("frame-larger-than=") { "frame-larger-than" } else { name };
        let mut is_known = false;
        for &warning in Warning::ALL.iter().filter(|warning| warning.is_named_by(name)) {
            is_known = true;
            // The group lacks the extensions that are diagnosed without `-pedantic`.
            if name != "pedantic" || warning.level() == Level::Off {
                change(&mut self.settings[warning as usize]);
            }
        }
        is_known || Warning::is_known_name(name) || name.starts_with("larger-than=")
    }
}

impl Setting {
    fn choose(&mut self, level: Level) {
        (self.level, self.is_chosen) = (level, true);
    }
}
