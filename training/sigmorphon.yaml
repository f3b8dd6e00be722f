# `copy` with its defaults on seven SIGMORPHON sets, which must be beside this checkout.
variants: [copy]
seeds: [0]
conditions:
  2017-spanish:
    train: ../../shared/data/unimorph/conll2017/spanish-train-medium
    dev: ../../shared/data/unimorph/conll2017/spanish-dev
    test: ../../shared/data/unimorph/conll2017/spanish-uncovered-test
  2017-italian:
    train: ../../shared/data/unimorph/conll2017/italian-train-medium
    dev: ../../shared/data/unimorph/conll2017/italian-dev
    test: ../../shared/data/unimorph/conll2017/italian-uncovered-test
  2017-portuguese:
    train: ../../shared/data/unimorph/conll2017/portuguese-train-medium
    dev: ../../shared/data/unimorph/conll2017/portuguese-dev
    test: ../../shared/data/unimorph/conll2017/portuguese-uncovered-test
  2017-turkish:
    train: ../../shared/data/unimorph/conll2017/turkish-train-medium
    dev: ../../shared/data/unimorph/conll2017/turkish-dev
    test: ../../shared/data/unimorph/conll2017/turkish-uncovered-test
  2017-navajo:
    train: ../../shared/data/unimorph/conll2017/navajo-train-medium
    dev: ../../shared/data/unimorph/conll2017/navajo-dev
    test: ../../shared/data/unimorph/conll2017/navajo-uncovered-test
  2022-turkish:
    train: ../../shared/data/unimorph/sigmorphon2022/tur_small.train
    dev: ../../shared/data/unimorph/sigmorphon2022/tur.dev
    test: ../../shared/data/unimorph/sigmorphon2022/tur.gold
  2022-korean:
    train: ../../shared/data/unimorph/sigmorphon2022/kor_small.train
    dev: ../../shared/data/unimorph/sigmorphon2022/kor.dev
    test: ../../shared/data/unimorph/sigmorphon2022/kor.gold
