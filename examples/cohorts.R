# Summarise a manifest's cohorts in R: Rscript cohorts.R MANIFEST
# Needs the packages jsonlite and survival.

folder <- commandArgs(trailingOnly = TRUE)[1]
package <- jsonlite::read_json(file.path(folder, "datapackage.json"))
if (package$curator$kind == "blind") stop("this package has no outcomes: name its -sealed folder")

# The schema gives each column's type, so that patient 007 does not become 7.
read_table <- function(name) {
  resource <- Find(function(r) r$name == name, package$resources)
  classes <- c(string = "character", integer = "integer", number = "numeric", boolean = "logical")
  types <- vapply(resource$schema$fields, function(field) field$type, "")
  read.csv(
    file.path(folder, resource$path),
    sep = resource$dialect$delimiter, colClasses = unname(classes[types]),
    na.strings = "", check.names = FALSE, encoding = "UTF-8"
  )
}

patients <- read_table("patients")
print(read_table("cohorts")[c("cohort", "drugs", "patients", "endpoint", "events")])
print(table(patients$cohort, response = patients$response, useNA = "ifany"))

followed <- subset(patients, !is.na(rfs_days) & !is.na(rfs_event))
if (nrow(followed) > 0) {
  print(survival::survfit(survival::Surv(rfs_days, rfs_event) ~ cohort, data = followed))
}
