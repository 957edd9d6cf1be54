name: build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        postgres: [15, 16, 17, 18]
        java: [17, 25]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: ${{ matrix.java }}
          cache: maven
      - run: ./mvnw verify -B -ntp -Dpostgres.image=postgres:${{ matrix.postgres }}

  rolling-upgrade:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # The last release is built from the history.
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      - run: bash scripts/build-released
      - run: >-
          ./mvnw test -B -ntp -Pextended -pl :workflow-stream-coexistence-tests -am -Dtest=RollingUpgradeTest
          -Dsurefire.failIfNoSpecifiedTests=false -Dpostgres.image=postgres:18

  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    services:
      postgres:
        image: postgres:18
        env:
          POSTGRES_PASSWORD: postgres
        ports:
          - 5432:5432
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 25
          cache: maven
      - run: ./mvnw verify -B -ntp -Pchecks -DskipTests
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
      - run: JDK25_HOME=$JAVA_HOME_25_X64 bash .ci/check-artifacts
        env:
          POSTGRES_URL: jdbc:postgresql://localhost:5432/postgres?user=postgres&password=postgres
