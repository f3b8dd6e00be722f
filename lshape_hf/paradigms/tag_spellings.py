"""The features known by name, as UniMorph, Leipzig glosses, Universal Dependencies and grammars spell them."""

# Category and its other names → features. In `SBJV=SUBJ=SUBJUNCTIVE`, the first spelling is UniMorph's and ours.
# One marked `?` means other things elsewhere, so it counts only under its category's name, as in `mood=sub`.
_TABLE = {
    "POS UPOS PARTOFSPEECH": """V=VERB N=NOUN ADJ=ADJECTIVE V.PTCP=PTCP=PARTICIPLE V.CVB=CVB=CONVERB V.MSDR
        PRO=PRON=PRONOUN PROPN ADV DET ART AUX""",
    "MOOD MODE": """IND=INDIC=INDICATIVE SBJV=SUBJ=SBJ?=SUB?=SUBJV=SJV=SUBJUNCTIVE COND=CND=CONDITIONAL
        IMP=IMPER=IMPV=IMPERATIVE OPT=OPTATIVE IRR=IRREALIS REAL=REALIS POT=POTENTIAL JUS=JUSSIVE""",
    "TENSE": "PRS=PRES=PRESENT PST=PAST FUT=FUTURE NFUT NPST PRET=PRETERITE IMPF=IMPERFECT AOR=AORIST PLUP=PLUPERFECT",
    "ASPECT": "IPFV=IMPERFECTIVE PFV=PERFECTIVE PRF=PERFECT PROG=PROGRESSIVE HAB=HABITUAL ITER PROSP",
    "PERSON PER PERS": "1=1ST=FIRST 2=2ND=SECOND 3=3RD=THIRD 4=4TH",
    "NUMBER NUM": "SG=SING=SINGULAR=S? DU=DUAL=D? PL=PLUR=PLURAL=P? PAUC=PAUCAL",
    "CLUSIVITY": "INCL=INCLUSIVE=IN? EXCL=EXCLUSIVE=EX?",
    "CASE": """NOM=NOMINATIVE ACC=ACCUSATIVE GEN=GENITIVE DAT=DATIVE VOC=VOCATIVE INS=INSTR=INSTRUMENTAL
        ERG=ERGATIVE ABS=ABSOLUTIVE LOC=LOCATIVE OBL=OBLIQUE ABL=ABLATIVE ALL=ALLATIVE ESS=ESSIVE
        PRT=PARTITIVE COM=COMITATIVE TRANS TERM PRIV FRML BEN""",
    "GENDER GEN": "MASC=M=MASCULINE FEM=F=FEMININE NEUT=N?=NEUTER",
    "ANIMACY": "ANIM=ANIMATE INAN=INANIMATE HUM NHUM",
    "VOICE": "ACT=ACTIVE PASS=PASSIVE MID=MIDDLE",
    "POLARITY POLAR": "POS=AFF=AFFIRMATIVE NEG=NEGATIVE",
    "FINITENESS FINITE VERBFORM": "FIN NFIN=INF=INFINITIVE GER=GERUND",
    "DEFINITENESS DEFINITE DEF": "DEF=DEFINITE INDF=INDEF=INDEFINITE",
    "DEGREE COMPARISON COMP": "CMPR=COMPARATIVE SPRL=SUPERLATIVE",
    "POLITENESS POLITE": "INFM=INFORMAL FORM?=FORMAL",
    "EVIDENTIALITY EVIDENT": "FH NFH",
}


def _spellings(features: str) -> dict[str, str]:
    return {name: entry.split("=")[0].rstrip("?") for entry in features.split() for name in entry.split("=")}


BY_CATEGORY = {
    category: {name.rstrip("?"): feature for name, feature in _spellings(features).items()}
    for categories, features in _TABLE.items()
    for category in categories.split()
}
"""Any name of a category → a spelling → the feature."""

SPELLINGS = {name: feature for name, feature in _spellings(" ".join(_TABLE.values())).items() if "?" not in name}
"""A spelling → the feature, wherever it stands."""

COMPOUND = r"(?:IN|AT|ON|ONHR|ONVR|SUB|POST|ANTE|INTER|CIRC|APUD)\+(?:ESS|ALL|ABL|APPRX|TERM)|[1-4]\+(?:INCL|EXCL)"
"""UniMorph's single features that have a plus sign: local cases and clusivity."""
