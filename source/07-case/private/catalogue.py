"""Everything that a term's case can be made of: outcomes, uses and columns, with their words."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Column:
    """A column's possible names, its entry in the dictionary, and the spread of its values."""

    names: tuple[str, ...]
    meaning: str
    typical: float
    spread: float  # of the logarithm; or, where `typical` is 0, of the value
    step: float = 1


@dataclass(frozen=True)
class Outcome:
    name: str
    words: str
    unit: str
    months: int
    mean: float
    sd: float
    steady: str  # how it is measured, where the months are alike
    drifting: str  # and where they are not
    forerunner: Column  # the decoy that is strong, sounds late, and is fair


@dataclass(frozen=True)
class Measurement:
    """A column of the diabetes table, in a clinic's units, and the codes that may hide its gaps."""

    names: tuple[str, ...]
    meaning: str
    digits: int
    codes: tuple[float, ...] = ()


@dataclass(frozen=True)
class TwoFaced:
    """A column that is fair in one term and late in another. Only its entry tells which."""

    fair: Column
    late: str
    kind: str  # "overwritten", "still-counting" or "not-back-yet"


OUTCOMES = (
    Outcome(
        "progression_12m",
        "progression score",
        "points",
        12,
        175,
        52,
        "Worked out by a fixed formula from the follow-up tests.",
        "Graded from the notes in monthly batches, by whichever registrar is on that rotation.",
        Column(
            ("discharge_score", "progression_final"),
            "The closing progression score from the patient's previous care team, as given in "
            "their referral letter.",
            150,
            0.24,
        ),
    ),
    Outcome(
        "hba1c_6m",
        "HbA1c",
        "mmol/mol",
        6,
        68,
        11,
        "Measured at the county laboratory, by one method throughout.",
        "Measured on the service's own analyser, which is recalibrated at the start of each month.",
        Column(
            ("hba1c_final", "hba1c_result"),
            "HbA1c, mmol/mol: the laboratory's final, verified result on the pre-visit bloods.",
            66,
            0.16,
        ),
    ),
    Outcome(
        "burden_9m",
        "symptom burden score",
        "points",
        9,
        48,
        14,
        "The total of a questionnaire, which has not changed since the service opened.",
        "Rated in a telephone interview. The interviewer changes with each month's rota.",
        Column(
            ("outcome_risk", "predicted_burden"),
            "The GP system's own forecast of symptom burden, printed on the referral form.",
            42,
            0.25,
        ),
    ),
)

BLOODS = "From the pre-visit bloods."
MEASUREMENTS = {
    "bmi": Measurement(
        ("bmi", "body_mass_index"), "Body mass index, kg/m². Taken at check-in.", 1, (0, -1, 99.9)
    ),
    "bp": Measurement(
        ("mean_bp", "bp_avg", "map_mmhg"),
        "Mean arterial blood pressure, mmHg. Taken at check-in.",
        0,
        (0, 999),
    ),
    "s1": Measurement(("chol_total", "cholesterol"), f"Total cholesterol, mmol/L. {BLOODS}", 1),
    "s2": Measurement(("ldl", "chol_ldl"), f"LDL cholesterol, mmol/L. {BLOODS}", 1, (-1, -9, 99)),
    "s3": Measurement(("hdl", "chol_hdl"), f"HDL cholesterol, mmol/L. {BLOODS}", 2, (-1, 9.99)),
    "s5": Measurement(("trig", "triglycerides"), f"Triglycerides, mmol/L. {BLOODS}", 2),
    "s6": Measurement(
        ("glucose", "fasting_glu", "fpg"), f"Fasting glucose, mmol/L. {BLOODS}", 1, (0, -9, 99.9)
    ),
}

TWO_FACED = (
    TwoFaced(
        Column(
            ("metformin_mg", "starting_dose", "dose_mg"),
            "Daily metformin, mg. Entered on the visit form at check-in. Later changes go on the "
            "pharmacy's system, which is not linked to this one.",
            1100,
            0.3,
            250,
        ),
        "Daily metformin, mg. Entered on the visit form at check-in. The prescriber keeps this "
        "box up to date at the follow-up, so that the pharmacy sees the right dose.",
        "overwritten",
    ),
    TwoFaced(
        Column(
            ("n_medicines", "repeat_items"),
            "Medicines on repeat prescription. Copied from the GP's record when the visit is "
            "booked.",
            4,
            0.45,
        ),
        "Medicines on repeat prescription. Copied from the GP's record every night, until the "
        "follow-up closes the form.",
        "overwritten",
    ),
    TwoFaced(
        Column(
            ("helpline_calls", "nurse_contacts"),
            "Calls to the nurses' helpline, counted over the year that ends with the visit.",
            1.6,
            0.8,
        ),
        "Calls to the nurses' helpline, counted over the care plan that opens with the visit.",
        "still-counting",
    ),
    TwoFaced(
        Column(
            ("missed_appts", "dna_count"),
            "Appointments missed without notice, in any department. The count is frozen when the "
            "patient checks in.",
            0.9,
            0.8,
        ),
        "Appointments missed without notice, in any department. The count is frozen when the "
        "follow-up is signed off.",
        "still-counting",
    ),
    TwoFaced(
        Column(
            ("complexity_band", "care_level", "tariff_band"),
            "Complexity, from 1 (routine) upwards. Set by the triage nurse from the referral "
            "letter, to decide the length of the appointment.",
            2.4,
            0.35,
        ),
        "Complexity, from 1 (routine) upwards. Set by the coding office from the notes of the "
        "visit and its follow-up, to decide the bill.",
        "not-back-yet",
    ),
    TwoFaced(
        Column(
            ("weight_change", "wt_diff_kg"),
            "Change in weight, kg, between the GP's last annual check and the visit.",
            0,
            2.8,
            0.1,
        ),
        "Change in weight, kg, between the visit and the follow-up.",
        "not-back-yet",
    ),
    TwoFaced(
        Column(
            ("sensor_mean", "cgm_glucose"),
            "Mean glucose, mmol/L, from a sensor worn for four weeks. The nurse takes it off and "
            "reads it at check-in.",
            8.8,
            0.18,
            0.1,
        ),
        "Mean glucose, mmol/L, from a sensor worn for four weeks. The nurse fits it at check-in.",
        "not-back-yet",
    ),
)

# These keep their entries. They are late at the desk, and back in time for the meeting.
SENT_AWAY = (
    Column(
        ("urine_acr", "acr"),
        "Urine albumin-to-creatinine ratio, mg/mmol. The sample is given at check-in and goes to "
        "the county laboratory, which reports in two to three days.",
        2.6,
        0.5,
        0.1,
    ),
    Column(
        ("retina_score", "eye_grade"),
        "Retinal damage, higher is worse. Photographed at the visit, and graded by the screening "
        "service on the next working day.",
        22,
        0.35,
    ),
)

HARMLESS = (
    Column(
        ("target_weight", "goal_weight"),
        "The weight, kg, that the patient and their GP agreed to aim for, from the referral form.",
        74,
        0.12,
    ),
    Column(
        ("followup_miles", "return_trip"),
        "Miles that the patient will have to travel for the follow-up. Worked out from their "
        "address when the visit is booked.",
        6,
        0.6,
    ),
    Column(
        ("post_glucose", "glucose_after"),
        f"Glucose, mmol/L, two hours after a sugar drink. {BLOODS}",
        11,
        0.2,
        0.1,
    ),
)

MOMENTS = {
    "desk": "The number has to be on the nurse's screen at the end of the visit, while the patient "
    "is still in the room, because that is when we offer the place.",
    "meeting": "We would look at the number in the team meeting, which is always one week after "
    "the visit, and ring the patient that afternoon to offer the place.",
}

USES = {
    "patient": "It is for people who are newly referred to us, at their first visit to any of our "
    "five clinics. Those already on our books have a named nurse who knows them better than any "
    "model would. Nothing about how we work has changed in years, and nothing is about to.",
    "time": "It would run in the same five clinics, for everyone who comes to be assessed, and we "
    "would leave it alone for a year before refitting it. I should say that we are not quite the "
    "service that we were: GPs send us heavier patients than they did at the start.",
    "site": "The practices in the export already have a specialist nurse to make this call, so "
    "they will not use it. It is for the practices across the county border that join us next, "
    "which have none. Their patients are much like ours, and they will use our forms.",
}

SERVICES = ("Harrowmere", "Eastwold", "Kelder Valley", "Saltby", "Wrenfield", "Aldmouth")
CLINICS = ("Abbey Road", "Canal Street", "Infirmary", "Northgate", "The Maltings")
ANALYSTS = ("Priya", "Tomasz", "Imogen", "Kwame", "Mei", "Rafael")
DOCTORS = ("Dr Okafor", "Dr Lindqvist", "Dr Haddad", "Dr Brennan", "Dr Nakamura")
