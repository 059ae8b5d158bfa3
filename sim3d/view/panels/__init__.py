"""Everything that is drawn flat over the picture, with Dear ImGui."""
