# The published experiments. `format` names the function that reads their files, which are pinned by commit and SHA-256.

albright-hayes:
  title: English past tenses, rated
  citation: "Albright and Hayes (2003), Rules vs. analogy in English past tenses, Cognition 90; in Colin Wilson's transcription"
  licence: None stated. The lexicon derives from CELEX, so do not pass it on.
  format: albright-hayes
  # The nonce verbs are transcribed unlike the lexicon: in the syllabic suffix, and in the vowel of "burn".
  respell: {"ə d$": "ɨ d", "ɚ": "ɝ"}
  files:
    judgements:
      - colincwilson/mingen/2c97f989cb1429839a62b4d2734a29afefb46c78/albrighthayes2003/Wug_ipa.tsv
      - d6585d97c02e854a02d3049a44b54e1692e6a38702d22609ba23ffa8fcb2becf
    lexicon:
      - colincwilson/mingen/2c97f989cb1429839a62b4d2734a29afefb46c78/albrighthayes2003/CELEXFull_unimorph.tsv
      - e9dd1e6ebe4b1bea809d0dc24fd7d65698e68bb0e8ba357ddd79f805313bb262

sigmorphon-german:
  title: German past participles, rated
  citation: SIGMORPHON-UniMorph 2021 Shared Task 0, part 2; lexicon and predictions of Wilson and Li (2021)
  licence: None stated. The lexicon may derive from CELEX, so do not pass it on.
  format: sigmorphon
  regular_ending: "t"
  files:
    judgements:
      - sigmorphon/2021Task0/a8b31713b838bdb32a9bd84a866ee7d330a0badb/part2/deu.judgements.dev
      - 363a090a5753919f1febbbc84c973d00d73381c1bf217a6d1b91a7c7f48ecf3e
    responses:
      - sigmorphon/2021Task0/a8b31713b838bdb32a9bd84a866ee7d330a0badb/part2/deu.judgements.individual.dev
      - a23d5200c843a55373bc9befd7b361392f6f8f41c544652c72f03e4cd14878b3
    predictions:
      - colincwilson/mingen/2c97f989cb1429839a62b4d2734a29afefb46c78/sigmorphon2021_vault/data/deu_wug_dev_predict.tsv
      - 2b17c4aecbfd0d17bb7d67ff9ac4d3112d364f75f207520ef83d67c2d3aa91e7
    lexicon:
      - colincwilson/mingen/2c97f989cb1429839a62b4d2734a29afefb46c78/sigmorphon2021_vault/data/deu_dat_train.tsv
      - 8f5c771c3d29b9629542f8ac4eae32663f47a47b6fd4f0043f16900223b0a876

sigmorphon-english:
  title: English past tenses, rated
  citation: SIGMORPHON-UniMorph 2021 Shared Task 0, part 2; lexicon and predictions of Wilson and Li (2021)
  licence: None stated. The lexicon may derive from CELEX, so do not pass it on.
  format: sigmorphon
  files:
    judgements:
      - sigmorphon/2021Task0/a8b31713b838bdb32a9bd84a866ee7d330a0badb/part2/eng.judgements.dev
      - caea66d443509de83d81cbb53411414b58089b045146e0f08699414656ea0a7f
    responses:
      - sigmorphon/2021Task0/a8b31713b838bdb32a9bd84a866ee7d330a0badb/part2/eng.judgements.individual.dev
      - b5cd3a3a1d28b2c35395d93e248192636c3eaec67b543e7d03c860a8b046b44a
    predictions:
      - colincwilson/mingen/2c97f989cb1429839a62b4d2734a29afefb46c78/sigmorphon2021_vault/data/eng_wug_dev_predict.tsv
      - c2fcd50f9efe8159bf23979c4192cb32dd78ea46a401a7f18c52dd1429b44d35
    lexicon:
      - colincwilson/mingen/2c97f989cb1429839a62b4d2734a29afefb46c78/sigmorphon2021_vault/data/eng_dat_train.tsv
      - d45dc74ac16b904f4ed21499cb22a1c86c104eec5704f908a0c671b5e003a878

sigmorphon-dutch:
  title: Dutch past tenses, rated
  citation: SIGMORPHON-UniMorph 2021 Shared Task 0, part 2; lexicon and predictions of Wilson and Li (2021)
  licence: None stated. The lexicon may derive from CELEX, so do not pass it on.
  format: sigmorphon
  regular_ending: "[td] ?ə( ?n)?"
  files:
    judgements:
      - sigmorphon/2021Task0/a8b31713b838bdb32a9bd84a866ee7d330a0badb/part2/nld.judgements.dev
      - fc365d44b142c811509710beac57c30a31294a48c5bab96ab240d8430aed51d2
    responses:
      - sigmorphon/2021Task0/a8b31713b838bdb32a9bd84a866ee7d330a0badb/part2/nld.judgements.individual.dev
      - 341e05c1ae7a8b80ce74282468addc6ce85736f778aa08ea247aacfe69302a23
    predictions:
      - colincwilson/mingen/2c97f989cb1429839a62b4d2734a29afefb46c78/sigmorphon2021_vault/data/nld_wug_dev_predict.tsv
      - 485b64a99aa2ed7dbeeb2d75bf60c5cf8ddae5b832127698eda8170494d13487
    lexicon:
      - colincwilson/mingen/2c97f989cb1429839a62b4d2734a29afefb46c78/sigmorphon2021_vault/data/nld_dat_train.tsv
      - dd4ce61c0b32326aa7a155771a5f8a6894eb1762e43979218530f2da282f2225

german-plurals: &german-plurals
  title: German plurals, produced
  citation: >-
    McCurdy, Goldwater and Lopez (2020), Inflecting When There's No Majority, ACL; nouns of Marcus et al. (1995);
    lexicon of Kodner and Khalifa (2022)
  licence: The responses are CC0 1.0. None is stated for the lexicon.
  format: plurals-produced
  files:
    responses:
      - kmccurdy/german-wug-data/24115e5052ba9c9121616267f7cc28b0bf5dd85a/study1_data/study1_data.csv
      - 74c6b1b16f6fbbe233bb95a20c47de253f30f6741278cb4421e997b46bd5b17e
    lexicon:
      - sigmorphon/2022InflectionST/e96ceb622317930741913ecf3c31604a00aa44a6/part2/deu_600.train
      - 87be77c27c3c5dd3f43f375c69d30be10ccddec4aca194a5b01e630979ad10bd
    lexicon-dev:
      - sigmorphon/2022InflectionST/e96ceb622317930741913ecf3c31604a00aa44a6/part2/deu.dev
      - 60ec7bce882c8f60fcf617e807f2c2278b9aca1e79f81a36cc4b502cc8394578
    lexicon-test:
      - sigmorphon/2022InflectionST/e96ceb622317930741913ecf3c31604a00aa44a6/part2/deu.gold
      - 79a9fa40723b40e561c0b737c3c35383ba77f41e3c62dfc5f04a0583642da7cb

german-plurals-rated:
  <<: *german-plurals
  title: German plurals, rated
  format: plurals-rated
