"""The models, as code. Metres; each faces +x with its left at +y, and stands on z = 0."""
