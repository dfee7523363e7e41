"""Operations that every front calls: status, why, doctor, deliveries and ask."""
