people: [people.*]
science: [medicine.*, biology.*, chemistry.*, physics.*, astronomy.*]
places: [location.*, geography.*, travel.*]
government: [government.*, law.*, military.*]
organisations: [organization.*, business.*, education.*]
screen: [film.*, tv.*]
other: rest
