# shellcheck shell=bash
# Apache Kafka's jars, and how to run them. Needs common.sh and install.sh.

JAVA=(java -XX:+UseSerialGC -XX:-UsePerfData -Djava.net.preferIPv4Stack=true)
if [[ ${TOPICKEEPER_CLUSTER_JIT:-1} == 4 ]]; then
  # For benchmarks: the optimising compiler and the heap that Kafka's own start script gives.
  JAVA+=(-Xms1g -Xmx1g)
else
  # These JVMs are small and short-lived, so start-up time matters more than peak speed.
  JAVA+=("-XX:TieredStopAtLevel=${TOPICKEEPER_CLUSTER_JIT:-1}" -Xms64m -Xmx512m)
fi

default_version() {
  case $1 in
    zookeeper) echo 3.9.2 ;; # 3.9 is the last release with ZooKeeper mode.
    kraft) echo 4.4.0 ;;
    *) die "unknown mode '$1': use zookeeper or kraft" ;;
  esac
}

# is_before VERSION MAJOR
is_before() { ((${1%%.*} < $2)); }

# need_java VERSION: makes JAVA fit that release.
need_java() {
  if is_before "$1" 3; then
    # In a subshell, so that Maven keeps the system's Java and its trusted certificates.
    JAVA[0]=$(need_conda_tools openjdk=8 && command -v java)
    JAVA+=(-Dzookeeper.jmx.log4j.disable=true
      "-Dlog4j.configuration=file:$ROOT/scripts/lib/old-kafka-log4j.properties")
  else
    need_command java default-jdk-headless
  fi
}

# kafka_classpath VERSION: prints the class path, fetching the jars on first use.
kafka_classpath() {
  local pom=$ROOT/scripts/lib/kafka-pom.xml jars
  ! is_before "$1" 3 || pom=$ROOT/scripts/lib/old-kafka-pom.xml
  jars=$CACHE/kafka-$1-$(cksum <"$pom" | cut -d ' ' -f 1)
  [[ -d $jars ]] || fetch_jars "$pom" "$1" "$jars"
  echo "$jars/*"
}

# The folder appears in one rename, so an interrupted fetch is never taken for a whole one.
fetch_jars() {
  local pom=$1 version=$2 jars=$3 scala=2.12 partial
  ! is_before "$version" 2 || scala=2.11
  need_command mvn maven
  step "Fetching Apache Kafka $version"
  mkdir -p "$CACHE"
  partial=$(mktemp -d "$jars.partial.XXXXXX")
  if ! mvn --batch-mode --quiet --strict-checksums --file "$pom" "-Dkafka.version=$version" \
    "-Dscala.version=$scala" "-Dmaven.repo.local=$CACHE/maven" "-DoutputDirectory=$partial" \
    -DincludeScope=runtime \
    org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies >&2; then
    rm -rf "$partial"
    die "could not fetch Apache Kafka $version"
  fi
  # Another cluster may have fetched the same jars meanwhile.
  mv -T "$partial" "$jars" 2>/dev/null || rm -rf "$partial"
}

# tool_class NAME MODE VERSION
tool_class() {
  local name old zookeeper kraft class=-
  while read -r name zookeeper kraft old; do
    [[ $name == "$1" ]] || continue
    if [[ $2 == zookeeper ]]; then class=$zookeeper; else class=$kraft; fi
    ! is_before "$3" 3 || class=$old
  done <"$ROOT/scripts/lib/kafka-tools.txt"
  [[ $class != - ]] || die "there is no tool '$1' for Kafka $3 in $2 mode; see scripts/cluster --help"
  echo "$class"
}
