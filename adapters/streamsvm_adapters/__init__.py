"""Everything that connects streamsvm to the outside: files, Kafka, HTTP, Spark, the terminal."""
