# shellcheck shell=bash disable=SC2154
# The part of ./freshet that runs Spark's programs with the extension set up. See docs/spark.md.

# Sets SPARK_HOME, if need be from a Spark on the PATH, and iceberg_runtime to the artifact that fits it.
find_spark() {
  local core
  if [[ -z ${SPARK_HOME:-} ]] && command -v find_spark_home.py >/dev/null; then
    SPARK_HOME=$(find_spark_home.py)
  elif [[ -z ${SPARK_HOME:-} ]] && command -v spark-submit >/dev/null; then
    SPARK_HOME=$(dirname "$(dirname "$(readlink -f "$(command -v spark-submit)")")")
  fi
  [[ -n ${SPARK_HOME:-} ]] ||
    fail "Spark is not on the PATH. Set SPARK_HOME to Spark 3.5 or 4.1, or run: pip install 'pyspark==4.1.*'"
  core=$(echo "$SPARK_HOME"/jars/spark-core_*.jar)
  [[ ${core##*/} =~ ^spark-core_(2\.1[23])-([0-9]+\.[0-9]+)\. ]] || fail "SPARK_HOME ($SPARK_HOME) holds no Spark"
  case ${BASH_REMATCH[2]} in
    3.5 | 4.1) iceberg_runtime=iceberg-spark-runtime-${BASH_REMATCH[2]}_${BASH_REMATCH[1]} ;;
    *) fail "Freshet runs on Spark 3.5 and 4.1, and SPARK_HOME holds ${BASH_REMATCH[2]}" ;;
  esac
  export SPARK_HOME SPARK_SCALA_VERSION=${BASH_REMATCH[1]}
}

find_jupyter() {
  command -v jupyter >/dev/null || fail "jupyter is not on the PATH. To get it, with Spark and all that the example needs:
  micromamba create -y -f $root/examples/notebook/environment.yml && micromamba activate freshet-notebook"
}

# Takes Freshet's jar, and becomes a program of Spark's. The user's own jars and extensions are kept.
run_spark() {
  local jars=$1 program=$2 extensions=io.freshet.spark.FreshetExtensions own=() rest=() artifact
  local home='' iceberg
  shift 2
  case ${1:-} in
    --home) home=${2:?--home needs a folder} && shift 2 ;;
    --home=*) home=${1#*=} && shift ;;
  esac
  # A kernel works in its notebook's folder, not in this one.
  [[ $program != notebook || $home == /* ]] || home=$PWD/${home:-.freshet}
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
    iceberg=$(sed -n 's/.*<iceberg.version>\(.*\)<.*/\1/p' "$root/pom.xml")
    for artifact in "$iceberg_runtime" iceberg-aws-bundle; do
      jars+=,$(fetch org.apache.iceberg "$artifact" "$iceberg")
    done
  fi
  local arguments=(--jars "$jars" --conf "spark.sql.extensions=$extensions" ${own[@]+"${own[@]}"} ${rest[@]+"${rest[@]}"})
  export JAVA_HOME=$jdk
  [[ $program != notebook ]] || run_jupyter "${arguments[@]}"
  exec "$SPARK_HOME/bin/$program" "${arguments[@]}"
}

# Becomes Jupyter. Its kernels start Spark with those arguments that are Spark's, and it takes the others itself.
# Jupyter's own Python needs no PySpark.
run_jupyter() {
  local library command spark=()
  read -r -a command <<<"${PYSPARK_DRIVER_PYTHON_OPTS:-lab}"
  while (($# > 0)); do
    case ${1%%=*} in
      -c | --conf | --jars | --master | --name | --packages | --repositories | --files | --py-files | --archives | \
        --properties-file | --driver-* | --executor-* | --*-executor* | --queue | --principal | --keytab)
        spark+=("$1")
        [[ $1 == *=* ]] || { spark+=("${2:?$1 needs a value}") && shift; }
        ;;
      *) command+=("$1") ;;
    esac
    shift
  done
  for library in "$SPARK_HOME"/python/lib/*.zip; do
    export PYTHONPATH=$library${PYTHONPATH:+:$PYTHONPATH}
  done
  PYSPARK_SUBMIT_ARGS="$(printf '%q ' "${spark[@]}")pyspark-shell"
  export PYSPARK_SUBMIT_ARGS
  exec jupyter "${command[@]}"
}
