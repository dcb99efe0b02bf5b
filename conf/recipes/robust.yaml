# Against people's misspellings. Needs no labels.
variants:
  - name: misspelt
    copies: 8
    steps:
      - noise:
          rate: 0.3
          operators:
            misspell: 50
            remove_letter: 20
            flip_letters: 10
            repeat_letter: 7
            add_letter: 7
            typo_qwerty: 6
            two_slips: 5
