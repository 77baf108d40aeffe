"""Everything that a term's case can be made of: outcomes, uses and columns, with their words."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Column:
    """A column's possible names, its entry in the dictionary, and the spread of its values."""

    names: tuple[str, ...]
    meaning: str
    typical: float
    spread: float  # of the logarithm, if the values are skewed
    step: float = 1
    skewed: bool = True
    limits: tuple[float, float] = (-math.inf, math.inf)
    lasting: bool = False  # written down once for a patient, however often they come
    tracks: str = ""  # a measurement that it must agree with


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
    varies: float  # between one patient's visits, as a share of the value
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
            "the letter that first referred them.",
            150,
            0.24,
            lasting=True,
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
        "Measured after an education course, which each month's patients take as one group. The "
        "tutor changes with the rota.",
        Column(
            ("hba1c_final", "hba1c_result"),
            "HbA1c, mmol/mol: the laboratory's final, verified result on the test that led to the "
            "patient's first referral.",
            68,
            0.15,
            lasting=True,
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
            "The GP system's own forecast of symptom burden, printed on the first referral form.",
            42,
            0.25,
            lasting=True,
        ),
    ),
)

BLOODS = "From the pre-visit bloods."
MEASUREMENTS = {
    "bmi": Measurement(
        ("bmi", "body_mass_index"),
        "Body mass index, kg/m². Taken at check-in.",
        1,
        0.025,
        (0, -1, 99.9),
    ),
    "bp": Measurement(
        ("mean_bp", "bp_avg", "map_mmhg"),
        "Mean arterial blood pressure, mmHg. Taken at check-in.",
        0,
        0.05,
        (0, 999),
    ),
    "s1": Measurement(("chol_total", "cholesterol"), f"Total cholesterol, mmol/L. {BLOODS}", 1, 0),
    "s2": Measurement(
        ("ldl", "chol_ldl"), f"LDL cholesterol, mmol/L. {BLOODS}", 1, 0.08, (-1, -9, 99)
    ),
    "s3": Measurement(
        ("hdl", "chol_hdl"), f"HDL cholesterol, mmol/L. {BLOODS}", 2, 0.07, (-1, 9.99)
    ),
    "s5": Measurement(("trig", "triglycerides"), f"Triglycerides, mmol/L. {BLOODS}", 2, 0.2),
    "s6": Measurement(
        ("glucose", "fasting_glu", "fpg"),
        f"Fasting glucose, mmol/L. {BLOODS}",
        1,
        0.06,
        (0, -9, 99.9),
    ),
}

TWO_FACED = (
    TwoFaced(
        Column(
            ("metformin_mg", "starting_dose", "dose_mg"),
            "Daily metformin, mg, or 0 for those not taking it. Entered on the visit form at "
            "check-in. Later changes go on the pharmacy's system, which is not linked to this one.",
            1100,
            650,
            500,
            skewed=False,
            limits=(0, 2500),
        ),
        "Daily metformin, mg, or 0 for those not taking it. Entered on the visit form at check-in. "
        "The prescriber brings this box up to date at the follow-up, so that the pharmacy sees the "
        "right dose.",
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
            ("nurse_reviews", "nurse_contacts"),
            "Contacts with any nurse, here or at the GP's, counted over the twelve weeks that end "
            "with the visit.",
            1.6,
            0.6,
        ),
        "Contacts with any nurse, here or at the GP's, counted over the twelve-week care plan that "
        "opens with the visit.",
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
            "Complexity, from 1 (routine) to 5. Set by the triage nurse from the referral "
            "letter, to decide the length of the appointment.",
            2.4,
            0.35,
            limits=(1, 5),
        ),
        "Complexity, from 1 (routine) to 5. Set by the coding office from the notes of the "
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
            skewed=False,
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
        "Retinal damage, from 0 (none) to 4. Photographed at the visit, and graded by the "
        "screening service on the next working day.",
        0.7,
        1.2,
        skewed=False,
        limits=(0, 4),
    ),
)

HARMLESS = (
    Column(
        ("target_weight", "goal_weight"),
        "The weight, kg, that the patient and their GP agreed to aim for, from the referral form.",
        72,
        0.16,
        lasting=True,
        tracks="bmi",
    ),
    Column(
        ("followup_miles", "return_trip"),
        "Miles that the patient will have to travel for the follow-up. Worked out from their "
        "address when the visit is booked.",
        6,
        0.6,
        lasting=True,
    ),
    Column(
        ("post_glucose", "glucose_after"),
        f"Glucose, mmol/L, two hours after a sugar drink. {BLOODS}",
        12.5,
        0.19,
        0.1,
        tracks="s6",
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
    "would leave it alone for a year before refitting it. I should say that our staff move round "
    "a good deal, and that we seem to have good months and bad ones.",
    "site": "The practices in the export already have a specialist nurse to make this call, so "
    "they will not use it. It is for the practices across the county border that join us next, "
    "which have none. Their patients are much like ours, and they have the same GP system, "
    "laboratory and forms, so every column will be filled in as it is here.",
}

# Why the export has, or lacks, rows that belong together.
ONCE = "A patient is assessed once, on a GP's referral, and is discharged after the follow-up."
PATHWAYS = {
    "patient": "A patient first comes on a GP's referral, and then stays on the service's books.",
    "time": ONCE,
    "site": f"{ONCE} Each practice organises the care in between in its own way.",
}

SERVICES = ("Harrowmere", "Eastwold", "Kelder Valley", "Saltby", "Wrenfield", "Aldmouth")
CLINICS = ("Abbey Road", "Canal Street", "Infirmary", "Northgate", "The Maltings")
ANALYSTS = ("Priya", "Tomasz", "Imogen", "Kwame", "Mei", "Rafael")
DOCTORS = ("Dr Okafor", "Dr Lindqvist", "Dr Haddad", "Dr Brennan", "Dr Nakamura")
