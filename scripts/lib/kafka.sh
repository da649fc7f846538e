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

kafka_version() {
  case $1 in
    zookeeper) echo 3.9.2 ;; # 3.9 is the last release with ZooKeeper mode.
    kraft) echo 4.4.0 ;;
    *) die "unknown mode '$1': use zookeeper or kraft" ;;
  esac
}

# kafka_classpath MODE: prints the class path, fetching the jars on first use.
kafka_classpath() {
  local pom=$ROOT/scripts/lib/kafka-pom.xml version jars
  version=$(kafka_version "$1")
  jars=$CACHE/kafka-$version-$(cksum <"$pom" | cut -d ' ' -f 1)
  need_command java default-jdk-headless
  [[ -d $jars ]] || fetch_jars "$pom" "$version" "$jars"
  echo "$jars/*"
}

# The folder appears in one rename, so an interrupted fetch is never taken for a whole one.
fetch_jars() {
  local pom=$1 version=$2 jars=$3 partial
  need_command mvn maven
  step "Fetching Apache Kafka $version"
  mkdir -p "$CACHE"
  partial=$(mktemp -d "$jars.partial.XXXXXX")
  if ! mvn --batch-mode --quiet --strict-checksums --file "$pom" "-Dkafka.version=$version" \
    "-Dmaven.repo.local=$CACHE/maven" "-DoutputDirectory=$partial" -DincludeScope=runtime \
    org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies >&2; then
    rm -rf "$partial"
    die "could not fetch Apache Kafka $version"
  fi
  # Another cluster may have fetched the same jars meanwhile.
  mv -T "$partial" "$jars" 2>/dev/null || rm -rf "$partial"
}

# tool_class NAME MODE
tool_class() {
  local name zookeeper kraft class=-
  while read -r name zookeeper kraft; do
    [[ $name == "$1" ]] || continue
    if [[ $2 == zookeeper ]]; then class=$zookeeper; else class=$kraft; fi
  done <"$ROOT/scripts/lib/kafka-tools.txt"
  [[ $class != - ]] || die "there is no tool '$1' in $2 mode; see scripts/cluster --help"
  echo "$class"
}
