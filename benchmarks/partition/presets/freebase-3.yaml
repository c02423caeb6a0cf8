people: [people.*, medicine.*, biology.*]
places-organisations: [location.*, geography.*, travel.*, organization.*, business.*, education.*, government.*]
other: rest
