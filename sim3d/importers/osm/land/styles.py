"""Which signals, signs and markings a country's streets look most like."""

# With mast arms or yellow centre lines: the Americas, and parts of Asia and the Pacific.
_AMERICAN = (
    "US CA MX GT BZ SV HN NI CR PA CU DO HT PR VI BS CO VE EC PE BO BR PY UY AR CL "
    "TW KR JP CN PH TH GU AS MP PW FM MH LR AU NZ"
)
_BRITISH = "GB IM JE GG GI IE MT CY HK SG MY BN FK SH BM KY VG AI MS TC AG BB DM GD KN LC VC"
_IN_MILES = "US PR VI GU AS MP PW MH LR BZ BS GB IM JE GG FK SH KY VG AI MS TC AG DM GD KN LC VC"


def style_settings(country: str) -> dict[str, str]:
    style = "continental"  # as the Vienna Convention has it, which most of the world follows
    if country in _AMERICAN.split():
        style = "american"
    elif country in _BRITISH.split():
        style = "british"
    return {"style": style, "speed_signs": "mph" if country in _IN_MILES.split() else "kmh"}
