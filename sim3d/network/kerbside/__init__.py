"""Where vehicles stand beside their lane: bus stops and parking bays."""
