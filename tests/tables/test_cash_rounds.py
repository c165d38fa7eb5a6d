def test_uncalled_bet_goes_back_unraked(room):
    table = room.straight_face(ante=10, rate_bp=1000, stacks={"ada": 200, "bo": 200, "cy": 200})
    table.lay_all()
    table.play("ada raise 100", "bo fold", "cy fold")
    assert table.stacks == {"ada": 217, "bo": 190, "cy": 190}
    assert table.rake == 3
    assert room.problems() == []
