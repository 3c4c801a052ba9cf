# shellcheck shell=bash disable=SC2154
# The part of ./freshet that runs Spark's programs with the extension set up. See docs/spark.md.

# Sets SPARK_HOME, if need be from a Spark on the PATH, and iceberg_runtime to the artifact that fits it.
find_spark() {
  local core
  if [[ -z ${SPARK_HOME:-} ]] && command -v find_spark_home.py >/dev/null; then
    SPARK_HOME=$(find_spark_home.py)
  fi
  [[ -n ${SPARK_HOME:-} ]] ||
    fail "set SPARK_HOME to Spark 3.5 or 4.1, or put the pyspark package of pip or conda on the PATH"
  core=$(echo "$SPARK_HOME"/jars/spark-core_*.jar)
  [[ ${core##*/} =~ ^spark-core_(2\.1[23])-([0-9]+\.[0-9]+)\. ]] || fail "SPARK_HOME ($SPARK_HOME) holds no Spark"
  case ${BASH_REMATCH[2]} in
    3.5 | 4.1) iceberg_runtime=iceberg-spark-runtime-${BASH_REMATCH[2]}_${BASH_REMATCH[1]} ;;
    *) fail "Freshet runs on Spark 3.5 and 4.1, and SPARK_HOME holds ${BASH_REMATCH[2]}" ;;
  esac
  export SPARK_HOME SPARK_SCALA_VERSION=${BASH_REMATCH[1]}
}

# Prints the path of one of Iceberg's jars, which it first fetches if need be.
iceberg_jar() {
  local version
  version=$(sed -n 's/.*<iceberg.version>\(.*\)<.*/\1/p' "$root/pom.xml")
  if [[ ! -f $builds/iceberg/$1-$version.jar ]]; then
    echo "Fetching $1 $version..." >&2
    (cd "$root" && JAVA_HOME=$jdk ./mvnw --quiet --batch-mode --non-recursive dependency:copy \
      "-Dartifact=org.apache.iceberg:$1:$version" "-DoutputDirectory=$builds/iceberg/$$") </dev/null >&2 ||
      fail "cannot fetch $1"
    mv "$builds/iceberg/$$/$1-$version.jar" "$builds/iceberg"
    rmdir "$builds/iceberg/$$"
  fi
  echo "$builds/iceberg/$1-$version.jar"
}

# Takes Freshet's jar, and becomes a program of Spark's. The user's own jars and extensions are kept.
run_spark() {
  local jars=$1 program=$2 extensions=io.freshet.spark.FreshetExtensions own=() rest=() artifact
  local home=''
  shift 2
  case ${1:-} in
    --home) home=${2:?--home needs a folder} && shift 2 ;;
    --home=*) home=${1#*=} && shift ;;
  esac
  if [[ $program == notebook ]]; then
    command -v jupyter >/dev/null || fail "put jupyter on the PATH; examples/notebook/environment.yml lists the packages"
    # A kernel works in its notebook's folder, not in this one.
    [[ $home == /* ]] || home=$PWD/${home:-.freshet}
  fi
  [[ -z $home ]] || own=(--conf "spark.freshet.home=$home")
  while (($# > 0)); do
    case "$1 ${2:-}" in
      '--jars '?*) jars+=,$2 && shift ;;
      --jars=*) jars+=,${1#*=} ;;
      '--conf spark.jars='* | '-c spark.jars='*) jars+=,${2#*=} && shift ;;
      '--conf spark.sql.extensions='* | '-c spark.sql.extensions='*) extensions=${2#*=},$extensions && shift ;;
      *) rest+=("$1") ;;
    esac
    shift
  done
  if [[ "$jars ${rest[*]:-} $(ls "$SPARK_HOME/jars")" != *iceberg-spark-runtime* ]]; then
    for artifact in "$iceberg_runtime" iceberg-aws-bundle; do
      jars+=,$(iceberg_jar "$artifact")
    done
  fi
  local arguments=(--jars "$jars" --conf "spark.sql.extensions=$extensions" ${own[@]+"${own[@]}"} ${rest[@]+"${rest[@]}"})
  export JAVA_HOME=$jdk
  [[ $program != notebook ]] || run_jupyter "${arguments[@]}"
  exec "$SPARK_HOME/bin/$program" "${arguments[@]}"
}

# Becomes Jupyter, whose kernels start Spark with these arguments. Jupyter's own Python needs no PySpark.
run_jupyter() {
  local library command
  for library in "$SPARK_HOME"/python/lib/*.zip; do
    export PYTHONPATH=$library${PYTHONPATH:+:$PYTHONPATH}
  done
  PYSPARK_SUBMIT_ARGS="$(printf '%q ' "$@")pyspark-shell"
  export PYSPARK_SUBMIT_ARGS
  read -r -a command <<<"${PYSPARK_DRIVER_PYTHON_OPTS:-lab}"
  exec jupyter "${command[@]}"
}
